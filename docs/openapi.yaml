openapi: 3.1.0
info:
  title: offbench collector
  version: "1"
  description: Stores benchmark records, and serves them and their views. records.md describes a
    record, and views.md the filters, options and columns.
security:
  - token: []
paths:
  /api/v1/records:
    post:
      operationId: addRecords
      summary: Store records, all or none. The answer comes once they are on disk.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Line"}
          application/x-ndjson:
            schema: {type: string, description: A Line on each line.}
      responses:
        "200":
          description: Every record is on disk.
          content:
            application/json:
              schema:
                type: object
                required: [stored, duplicates]
                additionalProperties: false
                properties:
                  stored: {type: integer}
                  duplicates: {type: integer, description: Records that were there already.}
        "400": &bad {$ref: "#/components/responses/Bad"}
        "401": &unauthorized {$ref: "#/components/responses/Unauthorized"}
        "403": &readOnly {$ref: "#/components/responses/ReadOnly"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": &tooLarge {$ref: "#/components/responses/TooLarge"}
        "503": &unavailable {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: exportRecords
      summary: Every matching record in the order stored, with the retractions of their runs.
      parameters:
        - &filters {$ref: "#/components/parameters/filters"}
        - {name: format, in: query, schema: {enum: [jsonl, csv], default: jsonl}}
        - {name: last, in: query, description: Only the last lines., schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: The records, streamed.
          content:
            application/x-ndjson:
              schema: {type: string, description: A Line on each line.}
            text/csv: &text {schema: {type: string}}
        <<: &readErrors {"400": *bad, "401": *unauthorized, "413": *tooLarge, "503": *unavailable}
  /api/v1/summary:
    get:
      operationId: summary
      summary: Count, median, spread and best of each group.
      parameters:
        - *filters
        - &format {$ref: "#/components/parameters/format"}
        - &split {$ref: "#/components/parameters/split"}
      responses:
        "200":
          description: A row for each group.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/SummaryRow"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/compare:
    get:
      operationId: compare
      summary: Speed over the device's native model.
      parameters:
        - *filters
        - *format
        - *split
        - name: mean_of
          in: query
          description: The kernels of the geometric mean.
          schema: {type: string}
          example: stream/triad,pi/pi
      responses:
        "200":
          description: A row for each group that is not native, and then the geometric means.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/CompareRow"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/portability:
    get:
      operationId: portability
      summary: The harmonic mean of each model's efficiency over a set of devices.
      parameters: [*filters, *format]
      responses:
        "200":
          description: A row for each problem and model.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/PortabilityRow"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/p3:
    get:
      operationId: p3
      summary: The figures behind portability, as p3-analysis reads them.
      parameters: [*filters, *format]
      responses:
        "200":
          description: A row for each problem, model and device.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/P3Row"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/scaling:
    get:
      operationId: scaling
      summary: Strong and weak speed-up and efficiency.
      parameters: [*filters, *format, *split]
      responses:
        "200":
          description: A row for each group.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/ScalingRow"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/efficiency:
    get:
      operationId: efficiency
      summary: Share of peak, the roofline, and work for each joule and dollar.
      parameters: [*filters, *format, *split]
      responses:
        "200":
          description: A row for each group that has figures.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/EfficiencyRow"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/history:
    get:
      operationId: history
      summary: Each run against the one before.
      parameters:
        - *filters
        - *format
        - *split
        - name: tolerance
          in: query
          description: The fraction by which speed may move without a verdict.
          schema: {type: number, minimum: 0, exclusiveMaximum: 1, default: 0.02}
      responses:
        "200":
          description: A row for each group in each run.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/HistoryRow"}}
            text/csv: *text
        <<: *readErrors
  /api/v1/values:
    get:
      operationId: values
      summary: The values that the common filters can take. Times and rounds do not narrow them.
      parameters: [*filters, *format]
      responses:
        "200":
          description: A row for each value of each field.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [field, value]
                  additionalProperties: false
                  properties: {field: {type: string}, value: {type: string}}
            text/csv: *text
        <<: *readErrors
  /api/v1/runs/{run}/retract:
    post:
      operationId: retract
      summary: Leave a run out of every view. Its records are kept.
      parameters:
        - &run {name: run, in: path, required: true, schema: {type: string, format: uuid}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [reason], properties: {reason: {type: string}}}
      responses: &runResponses
        "200":
          description: The run's state, which is on disk.
          content:
            application/json:
              schema:
                type: object
                required: [run, retracted]
                additionalProperties: false
                properties: {run: {type: string, format: uuid}, retracted: {type: boolean}}
        "403": *readOnly
        "404": {$ref: "#/components/responses/NotFound"}
        <<: *readErrors
  /api/v1/runs/{run}/restore:
    post:
      operationId: restore
      summary: Bring a retracted run back.
      parameters: [*run]
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {reason: {type: string}}}
      responses: *runResponses
  /api/v1/retractions:
    get:
      operationId: retractions
      summary: The runs that are retracted now.
      responses:
        "200":
          description: A row for each run.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [run, time, reason]
                  additionalProperties: false
                  properties: {run: {type: string}, time: {type: string}, reason: {type: string}}
        <<: *readErrors
  /api/v1/backup:
    get:
      operationId: backup
      summary: A consistent, verified copy of the store.
      responses:
        "200":
          description: An SQLite file.
          content: {application/vnd.sqlite3: {}}
        <<: *readErrors
  /api/v1/salvage:
    get:
      operationId: salvage
      summary: Every line that still matches its digest. Works on a damaged store.
      responses:
        "200":
          description: JSON Lines, in the order stored.
          content: {application/x-ndjson: *text}
        <<: *readErrors
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus.
      responses:
        "200":
          description: The text format.
          content: {text/plain: *text}
        <<: *readErrors
  /:
    get:
      operationId: dashboard
      summary: The dashboard, which holds no results until it is given a token.
      security: []
      responses:
        "200":
          description: One page.
          content: {text/html: *text}
  /healthz:
    get:
      operationId: health
      summary: Whether the process answers.
      security: []
      responses:
        "200": &alive {$ref: "#/components/responses/Alive"}
  /readyz:
    get:
      operationId: readiness
      summary: Whether it takes requests. It does not while it stops, or once the store is damaged.
      security: []
      responses: {"200": *alive, "503": *unavailable}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    filters:
      name: filters
      in: query
      description: Any field of a record, such as model or env.driver, and since and until. A
        repeated key matches any of its values.
      style: form
      explode: true
      schema: {type: object, additionalProperties: {type: string}}
    format: {name: format, in: query, schema: {enum: [json, csv], default: json}}
    split:
      name: split
      in: query
      description: Keeps groups apart by any fields of a record, such as env.node or labels.team.
      explode: false
      schema: {type: array, items: {type: string}}
  responses:
    Alive:
      description: It does.
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {const: ok}}}
    Bad:
      description: A bad line, filter or option.
      content: &error
        application/json:
          schema:
            type: object
            required: [error]
            additionalProperties: false
            properties:
              error: {type: string}
              line: {type: integer, description: "The line at fault, from 1."}
    Unauthorized:
      description: No valid token.
      headers: {WWW-Authenticate: *text}
      content: *error
    ReadOnly: {description: The token can only read., content: *error}
    NotFound: {description: No record is of this run., content: *error}
    Conflict: {description: An id came before with other content., content: *error}
    TooLarge: {description: Past a limit., content: *error}
    Unavailable:
      description: The disk is full, or the collector is busy or stopping. Nothing was stored.
      headers: {Retry-After: {schema: {type: integer}}}
      content: *error
  schemas:
    Line:
      type: object
      required: [schema, id, run, time]
      properties:
        schema: {const: 1}
        id: {type: string, format: uuid}
        run: {type: string, format: uuid}
        time: {type: string, format: date-time}
        reason: &maybeText {type: [string, "null"]}
      oneOf:
        - title: Record
          required: [round, status, benchmark, kernel, model]
          properties:
            round: {type: integer, minimum: 1}
            status: {enum: [ok, failed, skipped]}
            benchmark: {type: string}
            kernel: {type: string}
            model: {type: string}
            value: &maybeNumber {type: [number, "null"]}
            unit: *maybeText
        - title: Retraction
          required: [action, sequence]
          properties:
            action: {enum: [retract, restore]}
            sequence: {type: integer, minimum: 1}
    SummaryRow:
      type: object
      additionalProperties: false
      properties:
        <<:
          - &group
            <<: &problem
              benchmark: *maybeText
              benchmark_version: &maybeInteger {type: [integer, "null"]}
              kernel: *maybeText
              variant: *maybeText
              precision: *maybeText
              size: *maybeInteger
              params: *maybeText
              ranks: *maybeInteger
              unit: *maybeText
              model: *maybeText
              disturbed: *maybeInteger
              validation: {enum: [unknown, null]}
            device: *maybeText
            device_kind: *maybeText
            resources: *maybeText
            machine: *maybeText
            split: *maybeText
            runtime_env: *maybeText
            compiler: *maybeText
            backend: *maybeText
            driver: *maybeText
            site: *maybeText
            power_limit: *maybeText
            image: *maybeText
            kernel_revision: *maybeText
            flags: *maybeText
            run: *maybeText
            better: {enum: [higher, lower, null]}
            n: *maybeInteger
            median: *maybeNumber
          - &pooling
            failed: *maybeInteger
            skipped: *maybeInteger
            reason: *maybeText
            spans: *maybeText
            above_peak: *maybeText
        best: *maybeNumber
        spread: *maybeNumber
        share_of_peak: *maybeNumber
        q1: *maybeNumber
        q3: *maybeNumber
        algorithm: *maybeText
        fp_policy: *maybeText
    CompareRow:
      type: object
      additionalProperties: false
      properties:
        <<:
          - *group
          - *pooling
          - &ratio
            ratio: *maybeNumber
            ratio_low: *maybeNumber
            ratio_high: *maybeNumber
            margin: *maybeNumber
            verdict: {enum: [faster, slower, not distinguishable, null]}
            caveat:
              enum: [noisy, disturbed, too few rounds, unpaired, missing baseline, failed, skipped,
                     incomplete, null]
        paired: {type: [boolean, "null"]}
        baseline_median: *maybeNumber
        baseline_model: *maybeText
        baseline_compiler: *maybeText
        baseline_flags: *maybeText
        baseline_kernel_revision: *maybeText
        baseline_failed: *maybeInteger
        mismatch: *maybeText
        absent: *maybeText
        mean_of: *maybeText
    PortabilityRow:
      type: object
      additionalProperties: false
      properties:
        <<: *problem
        portability: {type: number, minimum: 0, maximum: 1}
        supported: {type: integer}
        devices: {type: integer}
        unsupported: *maybeText
    P3Row:
      type: object
      additionalProperties: false
      properties:
        problem: {type: string}
        platform: *maybeText
        application: {type: string}
        fom: *maybeNumber
    ScalingRow:
      type: object
      additionalProperties: false
      properties:
        <<: [*group, *pooling]
        processors: *maybeNumber
        strong_speedup: *maybeNumber
        strong_efficiency: *maybeNumber
        strong_base: *maybeNumber
        weak_speedup: *maybeNumber
        weak_efficiency: *maybeNumber
        weak_base: *maybeNumber
        seconds: *maybeNumber
        communication_share: *maybeNumber
        reduction_share: *maybeNumber
        jit_share: *maybeNumber
        compute_seconds: *maybeNumber
        communication_seconds: *maybeNumber
        crossover_size: *maybeNumber
    EfficiencyRow:
      type: object
      additionalProperties: false
      properties:
        <<: [*group, *pooling]
        gflops: *maybeNumber
        gbs: *maybeNumber
        intensity: *maybeNumber
        units: *maybeNumber
        peak_gflops: *maybeNumber
        peak_gbs: *maybeNumber
        share_of_peak: *maybeNumber
        seconds: *maybeNumber
        joules: *maybeNumber
        watts: *maybeNumber
        work_per_joule: *maybeNumber
        gflops_per_watt: *maybeNumber
        tdp_watts: *maybeNumber
        gflops_per_tdp_watt: *maybeNumber
        price: *maybeNumber
        gflops_per_dollar: *maybeNumber
        bound: {enum: [memory, compute, null]}
        work_unit: *maybeText
        energy_n: *maybeInteger
        energy_method: *maybeText
        energy_reason: *maybeText
        throttled: *maybeInteger
    HistoryRow:
      type: object
      additionalProperties: false
      properties:
        <<: [*group, *ratio]
        time: {type: string, format: date-time}
        previous_median: *maybeNumber
        changed: *maybeText

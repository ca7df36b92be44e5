{{/* One entry of `targets`, with every default filled in, from a list of the root context and it. */}}
{{- define "offbench.target" -}}
{{- $values := (first .).Values -}}
{{- $entry := kindIs "string" (last .) | ternary (dict "preset" (last .)) (last .) -}}
{{- $preset := get $values.presets $entry.preset -}}
{{- if not $preset -}}
  {{- $known := list -}}
  {{- range $name, $settings := $values.presets }}{{ if $settings }}{{ $known = append $known $name }}{{ end }}{{ end -}}
  {{- fail (printf "targets: there is no preset %q; choose from %s" $entry.preset (join ", " $known)) -}}
{{- end -}}
{{- $target := dict "name" $entry.preset "pods" 1 "gpus" 1 "tolerations" $values.jobs.tolerations -}}
{{- range list (pick $values "suite" "args" "repeats") $preset $entry -}}
  {{- range $key, $value := . }}{{ $_ := set $target $key $value }}{{ end -}}
{{- end -}}
{{- if eq $target.vendor "cpu" -}}
  {{- if $entry.gpus }}{{ fail (printf "targets: %s has no GPUs; set ranks instead" $target.name) }}{{ end -}}
{{- else -}}
  {{- $_ := set $target "resource" ($target.resource | default (print $target.vendor ".com/gpu")) -}}
{{- end -}}
{{- $ranks := mul $target.gpus $target.pods -}}
{{- $defaults := dict "ranks" (gt $ranks 1 | ternary $ranks "suite") "cpu" (mul $target.gpus 4) "memory" (printf "%dGi" (mul $target.gpus 16)) -}}
{{- $target = merge $target $defaults -}}
{{- if and (ne (toString $target.ranks) "suite") (ne (mod $target.ranks $target.pods) 0) -}}
  {{- fail (printf "targets: the %v ranks of %s do not divide among its %v pods" $target.ranks $target.name $target.pods) -}}
{{- end -}}
{{- toJson $target -}}
{{- end }}

{{/* One Job, from a list of the root context, a filled-in target and the number of the repeat. */}}
{{- define "offbench.job" -}}
{{- $root := first . -}}
{{- $target := index . 1 -}}
{{- $jobs := $root.Values.jobs -}}
{{- $name := printf "%s-%s-%d-" (include "offbench.name" $root) $target.name (last .) -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- if $jobs.generateName }}
  generateName: {{ $name }}
  {{- else }}
  name: {{ $name }}{{ $jobs.runId | default (randAlphaNum 5 | lower) }}
  annotations:
    # An upgrade must not end the runs that came before it.
    helm.sh/resource-policy: keep
  {{- end }}
  labels:
    {{- include "offbench.labels" (list $root "benchmark") | nindent 4 }}
    offbench/target: {{ $target.name | quote }}
spec:
  {{- if gt (int $target.pods) 1 }}
  completionMode: Indexed
  completions: {{ $target.pods }}
  parallelism: {{ $target.pods }}
  {{- end }}
  backoffLimit: {{ $jobs.retries }}
  {{- range $key := list "activeDeadlineSeconds" "ttlSecondsAfterFinished" }}
  {{- if not (kindIs "invalid" (index $jobs $key)) }}
  {{ $key }}: {{ index $jobs $key | int }}
  {{- end }}
  {{- end }}
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # offbench-job exits 75 when interrupted, and 143 is SIGTERM. The rest would only fail again.
      - action: FailJob
        onExitCodes:
          operator: NotIn
          values: [75, 143]
  template:
    {{- include "offbench.jobPod" (list $root $target) | nindent 4 }}
{{- end }}

{{/* A Job's pod. It carries its suite, so that no upgrade changes what a queued Job will run. */}}
{{- define "offbench.jobPod" -}}
{{- $root := first . -}}
{{- $target := last . -}}
{{- $name := include "offbench.name" $root -}}
{{- $suite := kindIs "map" $target.suite | ternary (toYaml $target.suite) ($target.suite | default "quick") -}}
{{- $inline := contains ":" $suite -}}
{{- $acrossPods := gt (int $target.pods) 1 -}}
{{- $ranksFromSuite := eq (toString $target.ranks) "suite" -}}
{{- $resources := pick $target "cpu" "memory" -}}
{{- with $target.resource }}{{ $_ := set $resources . $target.gpus }}{{ end -}}
metadata:
  labels:
    {{- include "offbench.labels" (list $root "benchmark") | nindent 4 }}
    offbench/target: {{ $target.name | quote }}
  {{- if $inline }}
  annotations:
    offbench/suite: {{ toJson $suite }}
  {{- end }}
spec:
  restartPolicy: Never
  {{- include "offbench.pod" $root | nindent 2 }}
  {{- if $acrossPods }}
  subdomain: {{ $name }}-mpi
  {{- end }}
  {{- with $target.nodeSelector }}
  nodeSelector:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- $tolerations := $target.tolerations }}
  {{- with $target.resource }}
  {{- $tolerations = append $tolerations (dict "key" (print $target.vendor ".com/gpu") "operator" "Exists" "effect" "NoSchedule") }}
  {{- end }}
  {{- with $tolerations }}
  tolerations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                {{- include "offbench.selector" (list $root "benchmark") | nindent 16 }}
  containers:
    - name: benchmark
      command: [offbench-job]
      args:
        - --suite={{ $inline | ternary "/suite/suite.yaml" $suite }}
        - --target={{ $target.vendor }}
        - {{ print "--collector=" (include "offbench.collectorUrl" $root) | quote }}
        - --retry-for={{ $root.Values.jobs.deliverySeconds }}
        {{- if not $ranksFromSuite }}
        - --ranks={{ $target.ranks }}
        {{- end }}
        {{- range $target.args }}
        - {{ kindIs "string" . | ternary . (toJson .) | quote }}
        {{- end }}
      {{- include "offbench.container" (list $root $target.vendor $resources) | nindent 6 }}
        - name: OFFBENCH_IMAGE
          value: {{ include "offbench.image" (list $root $target.vendor) | quote }}
        {{- range $variable, $field := dict "NODE" "spec.nodeName" "POD" "metadata.name" "JOB" "metadata.labels['batch.kubernetes.io/controller-uid']" }}
        - name: OFFBENCH_{{ $variable }}
          valueFrom:
            fieldRef:
              fieldPath: {{ $field }}
        {{- end }}
        {{- with $root.Values.site }}
        - name: OFFBENCH_SITE
          value: {{ . | quote }}
        {{- end }}
        {{- if $root.Values.spool.enabled }}
        - name: OFFBENCH_SPOOLED
          value: "1"
        {{- end }}
        {{- if $acrossPods }}
        - name: OFFBENCH_PODS
          value: {{ $target.pods | quote }}
        - name: OFFBENCH_SLOTS
          value: {{ $ranksFromSuite | ternary $target.gpus (div $target.ranks $target.pods) | quote }}
        - name: OFFBENCH_SUBDOMAIN
          value: {{ $name }}-mpi
        - name: OFFBENCH_JOIN_SECONDS
          value: {{ $root.Values.jobs.joinTimeoutSeconds | int | quote }}
        {{- end }}
        {{- with $root.Values.jobs.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: shm, mountPath: /dev/shm}
        - {name: results, mountPath: /results}
        {{- if $inline }}
        - {name: suite, mountPath: /suite}
        {{- end }}
        {{- if $acrossPods }}
        - {name: mpi, mountPath: /mpi}
        {{- end }}
  volumes:
    - name: tmp
      emptyDir: {}
    - name: shm
      emptyDir: {medium: Memory}
    - name: results
      {{- if $root.Values.spool.enabled }}
      persistentVolumeClaim:
        claimName: {{ include "offbench.spoolClaim" $root | quote }}
      {{- else }}
      emptyDir: {}
      {{- end }}
    {{- if $inline }}
    {{- include "offbench.annotationVolume" "suite" | nindent 4 }}
    {{- end }}
    {{- if $acrossPods }}
    - name: mpi
      secret:
        secretName: {{ $name }}-mpi
    {{- end }}
{{- end }}

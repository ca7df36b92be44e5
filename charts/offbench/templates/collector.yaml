{{- $catalogue := .Values.collector.catalogue }}
{{- $catalogue = and $catalogue (kindIs "map" $catalogue | ternary (toYaml $catalogue) $catalogue) }}
{{- if and $catalogue .Values.collector.externalUrl }}
{{- fail "collector.catalogue is for the chart's own collector; give it to the one at collector.externalUrl" }}
{{- end }}
{{- if not .Values.collector.externalUrl }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "offbench.metadata" (list . "collector") | nindent 2 }}
spec:
  # The store belongs to one process at a time.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "offbench.selector" (list . "collector") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "offbench.labels" (list . "collector") | nindent 8 }}
      {{- with $catalogue }}
      # The collector reads it once, and a change here replaces the pod.
      annotations:
        offbench/catalogue: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "offbench.servicePod" . | nindent 6 }}
      containers:
        - name: collector
          {{- include "offbench.container" (list . "collector" (pick .Values.collector "cpu" "memory")) | nindent 10 }}
            {{- if $catalogue }}
            - {name: OFFBENCH_CATALOGUE, value: /catalogue/catalogue.yaml}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 600
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if $catalogue }}
            - {name: catalogue, mountPath: /catalogue}
            {{- end }}
      volumes:
        # For `offbench report` in this container.
        - name: tmp
          emptyDir: {}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.collector.storage.existingClaim | default (print (include "offbench.name" .) "-data") | quote }}
        {{- if $catalogue }}
        {{- include "offbench.annotationVolume" "catalogue" | nindent 8 }}
        {{- end }}
{{- end }}

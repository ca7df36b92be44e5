{{/* What every pod's spec holds. */}}
{{- define "offbench.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The same, for a pod that is not a benchmark. */}}
{{- define "offbench.servicePod" -}}
{{ include "offbench.pod" . }}
{{- with .Values.collector.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.collector.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/*
What every container holds, from a list of the root context, its image and its resources.
It ends inside `env`, so that the caller can add variables.
*/}}
{{- define "offbench.container" -}}
{{- $root := first . -}}
image: {{ include "offbench.image" (slice . 0 2) | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  requests:
    {{- toYaml (last .) | nindent 4 }}
  limits:
    {{- toYaml (last .) | nindent 4 }}
env:
  - name: OFFBENCH_TOKEN
    valueFrom:
      secretKeyRef:
        name: {{ include "offbench.secret" $root | quote }}
        key: token
  {{- if $root.Values.collector.allowHttp }}
  - name: OFFBENCH_ALLOW_HTTP
    value: "1"
  {{- end }}
{{- end }}

{{/* From a name, a volume with NAME.yaml, which holds the pod's annotation offbench/NAME. */}}
{{- define "offbench.annotationVolume" -}}
- name: {{ . }}
  downwardAPI:
    items:
      - path: {{ . }}.yaml
        fieldRef:
          fieldPath: metadata.annotations['offbench/{{ . }}']
{{- end }}

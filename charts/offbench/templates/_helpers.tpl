{{/*
The start of every name: a DNS label of at most 28 characters, which leaves room for a Job's
target, repeat, run and pod index. A release name that has to be changed keeps apart by its hash.
*/}}
{{- define "offbench.name" -}}
{{- $name := ternary .Release.Name (print "offbench-" .Release.Name) (eq .Release.Name "offbench") -}}
{{- if or (gt (len $name) 28) (contains "." $name) -}}
{{- $start := $name | replace "." "-" | trunc 21 | trimSuffix "-" -}}
{{- $name = printf "%s-%s" $start (sha256sum .Release.Name | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "offbench.secret" -}}
{{ .Values.existingSecret | default (print (include "offbench.name" .) "-token") }}
{{- end }}

{{- define "offbench.spoolClaim" -}}
{{ .Values.spool.existingClaim | default (print (include "offbench.name" .) "-spool") }}
{{- end }}

{{/* Clear text is refused unless it goes to a Service of this cluster, by the client's own rule. */}}
{{- define "offbench.collectorUrl" -}}
{{- $url := lower .Values.collector.externalUrl -}}
{{- $isService := regexMatch `^http://[a-z][a-z0-9-]*(\.[a-z0-9-]+\.svc(\.cluster\.local)?)?(:[0-9]+)?(/|$)` $url -}}
{{- if and (hasPrefix "http://" $url) (not $isService) (not .Values.collector.allowHttp) -}}
{{- fail "collector.externalUrl would send the token in clear text; use https://, name a Service as NAME.NAMESPACE.svc, or set collector.allowHttp" -}}
{{- end -}}
{{ .Values.collector.externalUrl | default (printf "http://%s-collector:8080" (include "offbench.name" .)) }}
{{- end }}

{{/* The helpers below take a list: the root context, then what each one names. */}}

{{/* A component. */}}
{{- define "offbench.selector" -}}
app.kubernetes.io/name: offbench
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* A component. */}}
{{- define "offbench.labels" -}}
{{- $root := first . -}}
{{ include "offbench.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
{{- range $key, $value := $root.Values.labels }}
{{ $key }}: {{ tpl (kindIs "float64" $value | ternary (toJson $value) (toString $value)) $root | quote }}
{{- end }}
{{- end }}

{{/* A component, after which the object is named. */}}
{{- define "offbench.metadata" -}}
name: {{ include "offbench.name" (first .) }}-{{ last . }}
labels:
  {{- include "offbench.labels" . | nindent 2 }}
{{- end }}

{{/* An image: cpu, nvidia, amd or collector. */}}
{{- define "offbench.image" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
{{- $repository := printf "%s/offbench-%s" (tpl $image.registry $root | trimSuffix "/") (last .) -}}
{{- with get $image.digests (last .) -}}
{{ $repository }}@{{ . }}
{{- else -}}
{{ $repository }}:{{ $image.tag | default $root.Chart.AppVersion }}
{{- end -}}
{{- end }}

{{/* A component, its storage settings and an access mode. The claim outlives the release. */}}
{{- define "offbench.claim" -}}
{{- $storage := index . 2 -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "offbench.metadata" (slice . 0 2) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ last . }}]
  {{- with $storage.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ $storage.size }}
{{- end }}

{{/* A component, a key and a new value. A value that is already in the cluster stays. */}}
{{- define "offbench.generatedSecret" -}}
{{- $root := first . -}}
{{- $key := index . 2 -}}
{{- $name := printf "%s-%s" (include "offbench.name" $root) (index . 1) -}}
{{- $installed := lookup "v1" "Secret" $root.Release.Namespace $name -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "offbench.metadata" (slice . 0 2) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{ $key }}: {{ dig "data" $key (last . | b64enc) $installed | quote }}
{{- end }}

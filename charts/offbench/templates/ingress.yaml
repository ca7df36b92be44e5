{{- if and .Values.ingress.enabled (not .Values.collector.externalUrl) }}
{{- $host := required "ingress.enabled needs ingress.host" .Values.ingress.host }}
{{- if not (or .Values.ingress.tlsSecret .Values.ingress.allowHttp) }}
{{- fail "ingress.enabled needs ingress.tlsSecret, or tokens would travel in clear text; set ingress.allowHttp to accept that" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "offbench.metadata" (list . "collector") | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $host | quote }}]
      secretName: {{ . | quote }}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "offbench.name" . }}-collector
                port: {name: http}
{{- end }}

# Passes when the collector answers a query that carries the Jobs' token.
apiVersion: v1
kind: Pod
metadata:
  {{- include "offbench.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  restartPolicy: Never
  {{- include "offbench.servicePod" . | nindent 2 }}
  containers:
    - name: test
      command: [offbench, report, --view=summary, {{ print "--collector=" (include "offbench.collectorUrl" .) | quote }}]
      {{- include "offbench.container" (list . "collector" (dict "cpu" "100m" "memory" "256Mi")) | nindent 6 }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
  volumes:
    - name: tmp
      emptyDir: {}

---
# Source: offbench/templates/data.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: offbench-data
  labels:
    app.kubernetes.io/name: offbench
    app.kubernetes.io/instance: "offbench"
    app.kubernetes.io/component: data
    app.kubernetes.io/version: "0.2.0"
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi

---
# Source: offbench/templates/collector-service.yaml
apiVersion: v1
kind: Service
metadata:
  name: offbench-collector
  labels:
    app.kubernetes.io/name: offbench
    app.kubernetes.io/instance: "offbench"
    app.kubernetes.io/component: collector
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    app.kubernetes.io/name: offbench
    app.kubernetes.io/instance: "offbench"
    app.kubernetes.io/component: collector
  ports:
    - {name: http, port: 8080, targetPort: http}

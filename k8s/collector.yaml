---
# Source: offbench/templates/collector.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: offbench-collector
  labels:
    app.kubernetes.io/name: offbench
    app.kubernetes.io/instance: "offbench"
    app.kubernetes.io/component: collector
    app.kubernetes.io/version: "0.2.0"
spec:
  # The store belongs to one process at a time.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: offbench
      app.kubernetes.io/instance: "offbench"
      app.kubernetes.io/component: collector
  template:
    metadata:
      labels:
        app.kubernetes.io/name: offbench
        app.kubernetes.io/instance: "offbench"
        app.kubernetes.io/component: collector
        app.kubernetes.io/version: "0.2.0"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: collector
          image: "localhost/offbench-collector:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: 1
              memory: 1Gi
            limits:
              cpu: 1
              memory: 1Gi
          env:
            - name: OFFBENCH_TOKEN
              valueFrom:
                secretKeyRef:
                  name: "offbench-token"
                  key: token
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
      volumes:
        # For `offbench report` in this container.
        - name: tmp
          emptyDir: {}
        - name: data
          persistentVolumeClaim:
            claimName: "offbench-data"

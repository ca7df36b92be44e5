---
# Source: offbench/templates/jobs.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: offbench-cpu-1-run1
  annotations:
    # An upgrade must not end the runs that came before it.
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: offbench
    app.kubernetes.io/instance: "offbench"
    app.kubernetes.io/component: benchmark
    app.kubernetes.io/version: "0.2.0"
    offbench/target: "cpu"
spec:
  backoffLimit: 3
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
    metadata:
      labels:
        app.kubernetes.io/name: offbench
        app.kubernetes.io/instance: "offbench"
        app.kubernetes.io/component: benchmark
        app.kubernetes.io/version: "0.2.0"
        offbench/target: "cpu"
    spec:
      restartPolicy: Never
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
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: offbench
                    app.kubernetes.io/instance: "offbench"
                    app.kubernetes.io/component: benchmark
      containers:
        - name: benchmark
          command: [offbench-job]
          args:
            - --suite=quick
            - --target=cpu
            - "--collector=http://offbench-collector:8080"
            - --retry-for=90
          image: "localhost/offbench-cpu:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: 2
              memory: 8Gi
            limits:
              cpu: 2
              memory: 8Gi
          env:
            - name: OFFBENCH_TOKEN
              valueFrom:
                secretKeyRef:
                  name: "offbench-token"
                  key: token
            - name: OFFBENCH_IMAGE
              value: "localhost/offbench-cpu:0.2.0"
            - name: OFFBENCH_JOB
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
            - name: OFFBENCH_NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: OFFBENCH_POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
            - {name: results, mountPath: /results}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: shm
          emptyDir: {medium: Memory}
        - name: results
          emptyDir: {}

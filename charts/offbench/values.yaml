# Where to run: each entry becomes one Job per repeat. An entry is the name of a preset, or a map:
#   - preset: h100
#     name: h100-x16      # in the Job's name; the preset's by default
#     gpus: 8             # in each pod; 1 by default
#     pods: 2             # MPI across this many pods; 1 by default
#     ranks: 16           # one for each of several GPUs by default; "suite" leaves it to the suite
#     cpu: 32             # of each pod; by default 4 for each GPU
#     memory: 128Gi       # of each pod; by default 16Gi for each GPU
# It can also set suite, args, repeats and tolerations for itself, and any key of its preset.
targets: [cpu]

# A built-in suite's name, a suite as a map, or the text of one (--set-file suite=FILE).
# Without one, the quick suite runs.
suite: null
# More options for `offbench run`, such as [--rounds, "9"].
args: []
repeats: 1
# Goes into each record, to tell clusters apart in a shared dataset.
site: ""

# False installs or upgrades everything else and starts no Job.
run: true

jobs:
  # For clusters that demand metadata.generateName. Helm then waits for the Jobs, and Helm 4 needs
  # --server-side=false.
  generateName: false
  # Ends each Job's name. It is random by default, so that every upgrade starts new runs. Fix it
  # where the chart is rendered again and again, as in GitOps, and change it to run again.
  runId: ""
  # After a pod is deleted or an MPI job loses one. Evictions are always retried, failures never.
  retries: 3
  activeDeadlineSeconds: null
  # A Job finishes only once its records are in the collector or on the spool.
  ttlSecondsAfterFinished: null
  # With a spool, how long a Job that has finished measuring keeps its GPU while it tries to reach
  # the collector. Without one, it tries until it succeeds.
  deliverySeconds: 90
  # How long the pods of an MPI job wait for each other.
  joinTimeoutSeconds: 1200
  tolerations: []
  # Environment variables of the benchmark container, as in a pod's spec.
  env: []

image:
  # The images are REGISTRY/offbench-{cpu,nvidia,amd,collector}. May be a template.
  registry: localhost
  # The chart's appVersion by default.
  tag: ""
  # By image, such as {nvidia: "sha256:..."}. A digest takes the place of the tag.
  digests: {}
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# On every object and pod. Values may be templates.
labels: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# A Secret with the collector's token under the key "token". Without it, the chart makes one.
existingSecret: ""

collector:
  # A collector elsewhere, to use in place of the chart's own. It needs existingSecret.
  externalUrl: ""
  # Lets externalUrl be http:// outside this cluster, so that the token travels in clear text.
  allowHttp: false
  # More devices, peaks and prices: a map, or the text of one (--set-file collector.catalogue=FILE).
  catalogue: null
  cpu: 1
  memory: 1Gi
  # These two place the courier and the test pod too.
  nodeSelector: {}
  tolerations: []
  storage:
    size: 10Gi
    storageClass: ""
    existingClaim: ""

# A volume that all Jobs share (ReadWriteMany). They keep their records on it, an evicted Job
# resumes from it, and a small courier pod delivers whatever the collector missed.
spool:
  enabled: false
  size: 5Gi
  storageClass: ""
  existingClaim: ""
  # The courier's.
  intervalSeconds: 60
  cpu: 100m
  memory: 256Mi

ingress:
  enabled: false
  host: ""
  className: ""
  # A Secret with the host's certificate. It is required, unless allowHttp is true.
  tlsSecret: ""
  # Renders the Ingress without TLS, as where a load balancer in front of it holds the certificate.
  allowHttp: false
  annotations: {}

# Admits only this release's pods to the collector and to the MPI pods.
networkPolicy:
  enabled: false
  # Other peers that may reach the collector, such as an ingress controller or Prometheus.
  from: []

serviceMonitor:
  enabled: false
  interval: 60s
  labels: {}

# `vendor` chooses the image. `resource` is nvidia.com/gpu or amd.com/gpu unless it is given.
presets:
  cpu: {vendor: cpu, cpu: 2, memory: 8Gi} # the standard suite needs over 6
  nvidia: {vendor: nvidia}
  amd: {vendor: amd}
  v100-16:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: Tesla-V100-SXM2-16GB}
  v100-32:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: Tesla-V100-SXM2-32GB}
  a100-40:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB}
  a100-80:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}
  a100-mig-1g:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB-MIG-1g.5gb}
  a100-mig-3g:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB-MIG-3g.20gb}
  mixed-mig-1g: {vendor: nvidia, resource: nvidia.com/mig-1g.5gb}
  mixed-mig-3g: {vendor: nvidia, resource: nvidia.com/mig-3g.20gb}
  h100:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  h200:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-H200}
  gh200:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-GH200-480GB}
  gh200-120:
    vendor: nvidia
    nodeSelector: {nvidia.com/gpu.product: NVIDIA-GH200-120GB}
  mi210:
    vendor: amd
    nodeSelector: {amd.com/gpu.product-name: AMD_Instinct_MI210}

apiVersion: v2
name: offbench
description: Runs checked GPU benchmarks as Jobs, and gathers OpenMP offload against native in one dataset
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
keywords: [benchmark, gpu, hpc, openmp]
annotations:
  org.opencontainers.image.licenses: MIT

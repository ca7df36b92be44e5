# miniBUDE 2, with its programs on the PATH; start offbench in the folder that holds its data/.
# Rename the OpenMP program that offloads, and add each program's `compiler` and `flags`.
description: miniBUDE's docking kernel
external:
  minibude:
    size: 65536  # poses
    precision: f32
    statistic: mean
    check: program
    parameters:
      deck: [bm1, bm2]
    success: 'valid: true'
    failure: 'valid: false'
    figures:
      fasten: {pattern: 'gflop/s: +(\S+)', unit: GFLOP/s}
    # Poses per work-item and the work-group's size are each program's own tuning.
    programs:
      - model: cuda
        target: nvidia
        command: [cuda-bude, --deck, "data/{deck}", --poses, "{size}", --device, "{device}",
                  --ppwi, 4, --wgsize, 128]
      - model: omp
        target: nvidia
        command: [omp-target-bude, --deck, "data/{deck}", --poses, "{size}", --device, "{device}",
                  --ppwi, 4, --wgsize, 128]
      - model: host
        target: cpu
        command: [omp-bude, --deck, "data/{deck}", --poses, "{size}", --ppwi, 16]
benchmarks:
  - minibude

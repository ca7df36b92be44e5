# BabelStream 3.4 or later, with its programs on the PATH. Its build names both OpenMP programs
# omp-stream, so rename the one that offloads. Add each program's `compiler` and `flags`.
description: BabelStream's five kernels
external:
  babelstream:
    size: 2^25
    precision: f64
    statistic: best
    check: program
    success: '^Function +MB(ytes)?/s'
    failure: '(?i)validation failed|failed validation'  # up to 5.0 it still exits 0
    figures:
      copy: {pattern: '^Copy +(\d+\.\d{3})', unit: GB/s, scale: 0.001}
      mul: {pattern: '^Mul +(\d+\.\d{3})', unit: GB/s, scale: 0.001}
      add: {pattern: '^Add +(\d+\.\d{3})', unit: GB/s, scale: 0.001}
      triad: {pattern: '^Triad +(\d+\.\d{3})', unit: GB/s, scale: 0.001}
      dot: {pattern: '^Dot +(\d+\.\d{3})', unit: GB/s, scale: 0.001}
    programs:
      - model: cuda
        target: nvidia
        command: [cuda-stream, --arraysize, "{size}", --device, "{device}"]
      - model: omp
        target: nvidia
        command: [omp-target-stream, --arraysize, "{size}", --device, "{device}"]
      - model: host
        target: cpu
        command: [omp-stream, --arraysize, "{size}"]
benchmarks:
  - babelstream

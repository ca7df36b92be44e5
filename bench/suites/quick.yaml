description: A first comparison, in under a minute
seconds: 0.03
energy: 0
max-rounds: 6
benchmarks:
  - benchmark: stream
    size: 2^24
  - benchmark: pi
    size: 2e8
  - benchmark: jacobi
    size: 1024
    set: {sweeps: 16}
  - benchmark: nbody
    size: 4096
  - benchmark: amr
    size: 1024
    set: {steps: 48}
  - launch

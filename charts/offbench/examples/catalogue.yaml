# The site's own prices and devices, for the collector's views. See docs/energy.md.
collector:
  catalogue:
    devices:
      - {name: H200, price: 30000}
      - {name: NVIDIA Example, kind: gpu, gflops_f64: 20000, gbs: 2000}

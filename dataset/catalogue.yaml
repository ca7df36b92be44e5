# The built-in device catalogue. docs/energy.md describes the fields, and how to add your own.
devices:
  - name: V100
    kind: gpu
    driver_names: [Tesla V100-SXM2-16GB, Tesla V100-SXM2-32GB]
    gflops_f64: 7800
    gflops_f32: 15700
    gbs: 900
    tdp_watts: 300
    price: 10664
    source: a transcription of NVIDIA's datasheet; the price is an undated example
  - name: V100 PCIe
    kind: gpu
    driver_names: [Tesla V100-PCIE-16GB]
    gflops_f64: 7000
    gflops_f32: 14000
    gbs: 900
    tdp_watts: 250
    source: &nvidia a transcription of NVIDIA's datasheet
  - name: A100 40 SXM
    kind: gpu
    driver_names: [NVIDIA A100-SXM4-40GB]
    gflops_f64: 9700
    gflops_f32: 19500
    gbs: 1555
    tdp_watts: 400
    source: *nvidia
  - name: A100 40 PCIe
    kind: gpu
    driver_names: [NVIDIA A100-PCIE-40GB]
    gflops_f64: 9700
    gflops_f32: 19500
    gbs: 1555
    tdp_watts: 250
    source: *nvidia
  - name: A100 80 SXM
    kind: gpu
    driver_names: [NVIDIA A100-SXM4-80GB]
    gflops_f64: 9700
    gflops_f32: 19500
    gbs: 2039
    tdp_watts: 400
    source: *nvidia
  - name: A100 80 PCIe
    kind: gpu
    driver_names: [NVIDIA A100 80GB PCIe]
    gflops_f64: 9700
    gflops_f32: 19500
    gbs: 1935
    tdp_watts: 300
    source: *nvidia
  - name: H100 SXM
    kind: gpu
    driver_names: [NVIDIA H100 80GB HBM3]
    gflops_f64: 34000
    gflops_f32: 67000
    gbs: 3350
    tdp_watts: 700
    source: *nvidia
  - name: H100 NVL
    kind: gpu
    driver_names: [NVIDIA H100 NVL]
    gflops_f64: 30000
    gflops_f32: 60000
    gbs: 3900
    tdp_watts: 400
    source: *nvidia
  - name: H200
    kind: gpu
    driver_names: [NVIDIA H200]
    gflops_f64: 34000
    gflops_f32: 67000
    gbs: 4800
    tdp_watts: 700
    source: *nvidia
  - name: GH200 96 # its only TDP is the whole module's
    kind: gpu
    driver_names: [NVIDIA GH200 120GB, NVIDIA GH200 480GB]
    gflops_f32: 67000
    gbs: 4000
    source: *nvidia
  - name: MI60
    kind: gpu
    driver_names: [AMD Instinct MI60 / MI50]
    gflops_f64: 7362
    gflops_f32: 14700
    gbs: 1024
    tdp_watts: 300
    source: a transcription of AMD's datasheet, with a nominal f64 peak where that has 7400
  - name: MI210
    kind: gpu
    driver_names: [AMD Instinct MI210]
    gflops_f64: 22600
    gflops_f32: 22600
    gbs: 1638
    tdp_watts: 300
    source: &amd a transcription of AMD's datasheet
  - name: MI250X
    kind: gpu
    driver_names: [AMD Instinct MI250X]
    dies: 2
    gflops_f64: 47900
    gflops_f32: 47900
    gbs: 3277
    tdp_watts: 500
    source: *amd
  - name: MI250
    kind: gpu
    driver_names: [AMD Instinct MI250]
    dies: 2
    gflops_f64: 45300
    gflops_f32: 45300
    gbs: 3277
    tdp_watts: 500
    source: the MI250X's figures, with its arithmetic peaks scaled from 110 compute units to 104
  - name: MI250X or MI250 # drivers give both cards this name, as in imported records
    kind: gpu
    driver_names: [AMD Instinct MI250X / MI250, AMD Instinct MI250X/MI250]
    dies: 2
    gbs: 3277
    tdp_watts: 500
    source: the figures that the MI250X and the MI250 share
  - name: MI300X
    kind: gpu
    driver_names: [AMD Instinct MI300X, AMD Instinct MI300X VF, AMD Instinct MI300X HF]
    gflops_f64: 81700
    gflops_f32: 163400
    gbs: 5300
    tdp_watts: 750
    source: *amd
  - name: MI300A
    kind: gpu
    driver_names: [AMD Instinct MI300A]
    gflops_f64: 61300
    gflops_f32: 122600
    gbs: 5300
    tdp_watts: 550
    source: *amd
  - name: Xeon 8280
    kind: cpu
    driver_names: [Intel(R) Xeon(R) Platinum 8280 CPU @ 2.70GHz]
    gflops_f64: 2400
    gbs: 141
    tdp_watts: 205
    price: 10000
    source: &nominal nominal figures, not checked against a datasheet; the price is an undated example
  - name: Rome 64
    kind: cpu
    driver_names: [AMD EPYC 7702 64-Core Processor]
    gflops_f64: 2048
    gbs: 205
    tdp_watts: 200
    price: 6450
    source: *nominal

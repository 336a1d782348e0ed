# Nominal peaks from the makers' data sheets.
#
# `vector` and `matrix` are operations per unit and clock. A type without a vector rate runs at FP32's, and one
# without a matrix rate at its vector rate. A unit is what the runtime counts: a compute unit, on RDNA a workgroup
# processor (two compute units), an Xe core or a streaming multiprocessor.
# A processor's built-in GPU shares the system's memory, and has the figures of a well-equipped machine.
# An architecture's first product stands for its bare name. `pci` identifies the cards that the KFD driver does not.
format: 1
architectures:
  - name: gfx803
    vendor: AMD
    family: GCN 3 and 4
    vector: {fp32: 128, fp64: 8}
    borrows_from: [gfx906, gfx908, gfx1030]
    products:
      - {name: mi8, units: 64, mhz: 1000, gb_per_s: 512, gib: 4}
      - {name: rx580, units: 36, mhz: 1340, gb_per_s: 256, gib: 8}
  - name: gfx900
    <<: &vega
      vendor: AMD
      family: GCN 5
      vector: {fp32: 128, fp16: 256, fp64: 8}
      # gfx906 is nearly the same chip, and the opinions of others would only blur its own.
      borrows_from: [gfx906]
    products:
      - {name: mi25, units: 64, mhz: 1500, gb_per_s: 484, gib: 16}
      - {name: vega56, units: 56, mhz: 1471, gb_per_s: 410, gib: 8}
  - name: gfx909
    <<: *vega
    products:
      - {name: vega3, units: 3, mhz: 1000, gb_per_s: 38, gib: 8}
  - name: gfx90c
    <<: *vega
    products:
      - {name: vega8, units: 8, mhz: 2000, gb_per_s: 51, gib: 16}
  - name: gfx906
    vendor: AMD
    family: GCN 5
    vector: {fp32: 128, fp16: 256, int8: 512, fp64: 64}
    borrows_from: [gfx1030, gfx908]
    products:
      - {name: mi50, units: 60, mhz: 1725, gb_per_s: 1024, gib: 32}
      - {name: mi60, units: 64, mhz: 1800, gb_per_s: 1024, gib: 32}
  - name: gfx908
    vendor: AMD
    family: CDNA 1
    features: [mfma]
    vector: {fp32: 128, fp16: 256, int8: 512, fp64: 64}
    matrix: {fp32: 256, fp16: 1024, bf16: 512, int8: 1024}
    borrows_from: [gfx90a, gfx942]
    products:
      - {name: mi100, units: 120, mhz: 1502, gb_per_s: 1229, gib: 32}
  - name: gfx90a
    vendor: AMD
    family: CDNA 2
    features: [mfma]
    vector: {fp32: 128, fp16: 256, int8: 512, fp64: 128}
    matrix: {fp32: 256, fp16: 1024, bf16: 1024, int8: 1024, fp64: 256}
    borrows_from: [gfx908, gfx942]
    products:
      - {name: mi210, units: 104, mhz: 1700, gb_per_s: 1638, gib: 64}
      # Each of these two cards appears as two devices; the figures are for one.
      - {name: mi250, units: 104, mhz: 1700, gb_per_s: 1638, gib: 64}
      - {name: mi250x, units: 110, mhz: 1700, gb_per_s: 1638, gib: 64}
  - name: gfx942
    vendor: AMD
    family: CDNA 3
    features: [mfma, tf32_math, fp8_math]
    vector: {fp32: 256, fp16: 256, int8: 512, fp64: 128}
    matrix: {fp32: 256, tf32: 1024, fp16: 2048, bf16: 2048, int8: 4096, fp8_fnuz: 4096, bf8_fnuz: 4096, fp64: 256}
    borrows_from: [gfx950, gfx90a]
    products:
      - {name: mi300x, units: 304, mhz: 2100, gb_per_s: 5300, gib: 192}
      - {name: mi325x, units: 304, mhz: 2100, gb_per_s: 6000, gib: 256}
      - {name: mi300a, units: 228, mhz: 2100, gb_per_s: 5300, gib: 128}
      - {name: mi308x, units: 80, mhz: 1420, gb_per_s: 5300, gib: 192}
  - name: gfx950
    vendor: AMD
    family: CDNA 4
    features: [mfma, tf32_math, fp8_math]
    vector: {fp32: 256, fp16: 256, int8: 512, fp64: 128}
    # TF32 is emulated with three BF16 products.
    matrix: {fp32: 256, tf32: 1365, fp16: 4096, bf16: 4096, int8: 8192, fp8: 8192, bf8: 8192, fp64: 128}
    borrows_from: [gfx942, gfx90a]
    products:
      - {name: mi355x, units: 256, mhz: 2400, gb_per_s: 8000, gib: 288}
      - {name: mi350x, units: 256, mhz: 2200, gb_per_s: 8000, gib: 288}

  - name: gfx1010
    vendor: AMD
    family: RDNA 1
    features: [wave32]
    vector: {fp32: 256, fp16: 512, fp64: 16}
    borrows_from: [gfx1030]
    products:
      - {name: rx5700xt, units: 20, mhz: 1905, gb_per_s: 448, gib: 8}
      - {name: rx5700, units: 18, mhz: 1725, gb_per_s: 448, gib: 8}

  - name: gfx1030
    <<: &rdna2
      vendor: AMD
      family: RDNA 2
      features: [wave32]
      vector: {fp32: 256, fp16: 512, int8: 1024, fp64: 16}
      # Not gfx906: solvers that both have are about a third as efficient here, so its times would flatter.
      borrows_from: [gfx1030]
    products:
      - {name: rx6800xt, units: 36, mhz: 2250, gb_per_s: 512, gib: 16}
      - {name: rx6800, units: 30, mhz: 2105, gb_per_s: 512, gib: 16}
      - {name: rx6900xt, units: 40, mhz: 2250, gb_per_s: 512, gib: 16}
  - name: gfx1031
    <<: *rdna2
    products:
      - {name: rx6700xt, units: 20, mhz: 2581, gb_per_s: 384, gib: 12}
  - name: gfx1032
    <<: *rdna2
    products:
      - {name: rx6600xt, units: 16, mhz: 2589, gb_per_s: 256, gib: 8}
      - {name: rx6600, units: 14, mhz: 2491, gb_per_s: 224, gib: 8}
  - name: gfx1034
    <<: *rdna2
    products:
      - {name: rx6500xt, units: 8, mhz: 2815, gb_per_s: 144, gib: 4}
  - name: gfx1035
    <<: *rdna2
    products:
      - {name: radeon680m, units: 6, mhz: 2400, gb_per_s: 102, gib: 16}
  - name: gfx1036
    <<: *rdna2
    products:
      - {name: radeon610m, units: 1, mhz: 2200, gb_per_s: 83, gib: 16}

  - name: gfx1100
    <<: &rdna3
      vendor: AMD
      family: RDNA 3
      features: [wave32, wmma]
      vector: {fp32: 512, fp16: 1024, int8: 1024, fp64: 8}
      matrix: {fp16: 1024, bf16: 1024, int8: 1024}
      # Its matrix units and its solvers are nearer to gfx942's than to RDNA 2's.
      borrows_from: [gfx942, gfx1030]
    products:
      - {name: rx7900xtx, units: 48, mhz: 2500, gb_per_s: 960, gib: 24}
      - {name: w7900, units: 48, mhz: 2495, gb_per_s: 864, gib: 48}
      - {name: rx7900xt, units: 42, mhz: 2400, gb_per_s: 800, gib: 20}
      - {name: rx7900gre, units: 40, mhz: 2245, gb_per_s: 576, gib: 16}
      - {name: w7800, units: 35, mhz: 2525, gb_per_s: 576, gib: 32}
  - name: gfx1101
    <<: *rdna3
    products:
      - {name: rx7800xt, units: 30, mhz: 2430, gb_per_s: 624, gib: 16}
      - {name: rx7700xt, units: 27, mhz: 2544, gb_per_s: 432, gib: 12}
  - name: gfx1102
    <<: *rdna3
    products:
      - {name: rx7600, units: 16, mhz: 2655, gb_per_s: 288, gib: 8}
      - {name: rx7600xt, units: 16, mhz: 2755, gb_per_s: 288, gib: 16}
  - name: gfx1103
    <<: *rdna3
    products:
      - {name: radeon780m, units: 6, mhz: 2700, gb_per_s: 120, gib: 16}
  - name: gfx1150
    <<: *rdna3
    products:
      - {name: radeon890m, units: 8, mhz: 2900, gb_per_s: 128, gib: 32}
  - name: gfx1151
    <<: *rdna3
    products:
      - {name: radeon8060s, units: 20, mhz: 2900, gb_per_s: 256, gib: 96}
      - {name: radeon8050s, units: 16, mhz: 2800, gb_per_s: 256, gib: 48}
  - name: gfx1152
    <<: *rdna3
    products:
      - {name: radeon860m, units: 4, mhz: 3000, gb_per_s: 128, gib: 32}
  - name: gfx1153
    <<: *rdna3
    products:
      - {name: radeon840m, units: 2, mhz: 2900, gb_per_s: 128, gib: 16}

  - name: gfx1200
    <<: &rdna4
      vendor: AMD
      family: RDNA 4
      features: [wave32, wmma, fp8_math]
      vector: {fp32: 512, fp16: 1024, int8: 1024, fp64: 8}
      matrix: {fp16: 2048, bf16: 2048, int8: 4096, fp8: 4096, bf8: 4096}
      borrows_from: [gfx942, gfx1030]
    products:
      - {name: rx9060xt, units: 16, mhz: 3130, gb_per_s: 320, gib: 16}
  - name: gfx1201
    <<: *rdna4
    products:
      - {name: rx9070xt, units: 32, mhz: 2970, gb_per_s: 640, gib: 16}
      - {name: r9700, units: 32, mhz: 2920, gb_per_s: 640, gib: 32}
      - {name: rx9070, units: 28, mhz: 2520, gb_per_s: 640, gib: 16}

  - name: pvc
    vendor: Intel
    family: Xe HPC
    features: [dpas, tf32_math]
    vector: {fp32: 256, fp16: 512, fp64: 256}
    matrix: {tf32: 2048, fp16: 4096, bf16: 4096, int8: 8192}
    products:
      # This card appears as two devices; the figures are for one.
      - {name: max1550, units: 64, mhz: 1600, gb_per_s: 1638, gib: 64, pci: "8086:0bd5"}
      - {name: max1100, units: 56, mhz: 1550, gb_per_s: 1229, gib: 48, pci: "8086:0bda"}
  - name: dg2
    vendor: Intel
    family: Arc A
    features: [dpas]
    vector: {fp32: 256, fp16: 512}
    matrix: {fp16: 2048, bf16: 2048, int8: 4096}
    products:
      - {name: a770, units: 32, mhz: 2400, gb_per_s: 560, gib: 16, pci: "8086:56a0"}
      - {name: a750, units: 28, mhz: 2400, gb_per_s: 512, gib: 8, pci: "8086:56a1"}
  - name: bmg
    vendor: Intel
    family: Arc B
    features: [dpas]
    vector: {fp32: 256, fp16: 512}
    matrix: {fp16: 2048, bf16: 2048, int8: 4096}
    products:
      - {name: b580, units: 20, mhz: 2850, gb_per_s: 456, gib: 12, pci: "8086:e20b"}

  - name: sm90
    vendor: NVIDIA
    family: Hopper
    features: [tensor_cores, tf32_math, fp8_math]
    vector: {fp32: 256, fp16: 512, bf16: 512, fp64: 128}
    matrix: {tf32: 2048, fp16: 4096, bf16: 4096, int8: 8192, fp8: 8192, bf8: 8192, fp64: 256}
    products:
      - {name: h100, units: 132, mhz: 1980, gb_per_s: 3350, gib: 80, pci: "10de:2330"}
      - {name: h100pcie, units: 114, mhz: 1755, gb_per_s: 2000, gib: 80, pci: "10de:2331"}
      - {name: h200, units: 132, mhz: 1980, gb_per_s: 4800, gib: 141, pci: "10de:2335"}

  # The CPU backend. A unit is a thread. The rates are a generous bound, and no product's.
  - name: cpu
    vendor: any
    family: host processor
    vector: {fp32: 16}
    products:
      - {name: cpu, units: 8, mhz: 4000, gb_per_s: 160, gib: 64}

# Every field and form of rules format 1. Never edit it: later releases must read it as it is.
format: 1
define:
  frozen_tile: 64
  frozen_tiles(size): ceil_div(size, frozen_tile)
  frozen_small: workspace <= 1_000_000
solvers:
  - name: FrozenPlain
    id: 9001
    algorithm: Direct
    former_name: {name: FrozenOld, until: "3.2"}
    since: "3.0"
    until: "3.5"
    architectures: [gfx90a, gfx942]
    needs_compile: true
    tunable: true
    deterministic: direction != wrw
    disabled_by: [MIOPEN_DEBUG_FROZEN]
    timed_as: ConvDirectNaiveConvFwd
    undecided: A sentence.
    require:
      - two_d
      - types: x_type in [fp16, bf16] and not has_cast or version >= v3.5 and has(mfma)
      - grid: frozen_tiles(k) * frozen_tiles(n * out_pixels) < 2^31
    workspace: if layout_first then round_up(x_bytes, 1000) - max(c, k, 7) % 5 + min(-n, 0) / 3 else 0
    estimate: real(n) * 0.5 + 1e-2

  - algorithm: ImplicitGEMM
    needs_compile: false
    require: [forward, frozen_small]
    workspace: parts * y_bytes
    estimate: roofline(flops, 1e12 * parts, 0.0, 2)
    variants:
      - {name: "FrozenSplit<2>", id: 9002, with: {parts: 2}}
      - {name: "FrozenSplit<4>", id: 9003, with: {parts: 4}, since: "3.4"}

  - name: FrozenOptIn
    id: 9004
    algorithm: Winograd
    enabled_by: MIOPEN_DEBUG_FROZEN_OPT_IN
    needs_compile: false
    require: [forward]
    estimate: 3.0

  - name: FrozenRecorded
    id: 9005
    algorithm: FFT
    needs_compile: false
    require: [forward]
    workspace: recorded
    estimate: 4.0

  - name: FrozenGemm
    id: 9006
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    require:
      - untransposed: not trans_a and not trans_b
    workspace: gemm_m * gemm_n * gemm_batch
    estimate: 5.0

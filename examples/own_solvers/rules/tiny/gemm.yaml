# The catalogue `tiny`: when each of plugin.c's kernels applies, what it needs, and a first guess at its time.
format: 1
define:
  plain: x_type == fp32 and not trans_a and not trans_b and gemm_batch == 1
  one_core: vector_flops / units
solvers:
  - name: TinyDots
    id: 1
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    require: [plain]
    estimate: roofline(flops, 0.03 * one_core, tensor_bytes, 0)

  - name: TinyRows
    id: 2
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    require:
      - plain
      - whole_vectors: gemm_n % 8 == 0
    estimate: roofline(flops, 0.1 * one_core, tensor_bytes, 0)

  - name: TinyPacked
    id: 3
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    require:
      - plain
      - whole_vectors: gemm_k % 8 == 0
    workspace: 4 * gemm_k * gemm_n
    estimate: roofline(flops, 0.2 * one_core, tensor_bytes + 2 * workspace, 0)

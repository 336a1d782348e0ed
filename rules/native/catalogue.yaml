# firstpick's own kernels, which run on every backend.
format: 1
catalogue:
  operations: [convolution, gemm]
  model: native
  # The kernels take their sizes at run time.
  checked_per: kind

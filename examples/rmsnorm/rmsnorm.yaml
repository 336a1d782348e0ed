# Each row of x is divided by the root of its mean square. A problem's key is as in rmsnorm:256x1024-FP32.
format: 1
operation:
  name: rmsnorm
  sizes: [rows, columns]
  flops: 3 * rows * columns
  bytes: 2 * rows * columns * type_size
solvers:
  - name: plain
  - name: unrolled
    require:
      - whole_fours: columns % 4 == 0
  - name: naive

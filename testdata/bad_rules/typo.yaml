format: 1
define:
  tile: 64
  tiles(size): ceil_div(size, tile)
solvers:
  - name: TiledForward
    id: 1001
    algorithm: ImplicitGEMM
    since: "3.2"
    architectures: [gfx90a, gfx942]
    needs_compile: false
    require:
      - forward
      - sixteen_bit: strid_h == 1
      - fits_grid: tiles(k) * tiles(n * out_pixels) < 2^31
    workspace: if layout_first then x_bytes else 0
    estimate: roofline(flops, 0.5 * matrix_flops, tensor_bytes + 2 * workspace, 2)

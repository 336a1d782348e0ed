#!/usr/bin/env bash
# ONNX files as workloads. The keys were worked out by hand from the operators' definitions.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick

# model FILE OPERATOR_SET, with the graph on standard input.
model() { (echo "<ir_version: 8, opset_import: [\"\": $2]>" && cat) | "$source_root/integrations/onnx/write_onnx" >"$1"; }

# keys_are FILE FLAG..., with the keys on standard input.
keys_are() {
  capture 0 "$firstpick" rank --device mi300x --json --max 1 --batch "$@" </dev/null
  diff - <(cut -d '"' -f 4 out) || fail "$1 has other problems"
}

model images.onnx 18 <<'END'
images (float16[batch, 3, 32, 32] x, float16[8, 3, 3, 3] w1, float16[8, 1, 3, 3] w2, float16[8, 4, 2, 2] w3,
        float16[10, 4] w4, float16[10] b4, float16[6, 4, 5] w5) => (float16[batch, 10] y) {
  stem = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w1)
  smooth = Mish(stem)
  one = Conv <group = 8, pads = [1, 1, 1, 1]> (smooth, w2)
  two = Conv <group = 8, pads = [1, 1, 1, 1]> (one, w2)
  same = Conv <group = 8, auto_pad = "SAME_UPPER", strides = [2, 2]> (two, w2)
  up = ConvTranspose <strides = [2, 2]> (same, w3)
  last = Constant <value = int64[1] {3}> ()
  line = ReduceMean <keepdims = 0> (up, last)
  along = Conv(line, w5)
  axes = Constant <value = int64[2] {2, 3}> ()
  pooled = ReduceMean <keepdims = 0> (up, axes)
  y = Gemm <transB = 1> (pooled, w4, b4)
}
END
keys_are images.onnx --dim batch=2 <<'END'
3-32-32-3x3-8-16-16-2-1x1-2x2-1x1-0-NCHW-FP16-F
8-16-16-3x3-8-16-16-2-1x1-1x1-1x1-0-NCHW-FP16-F_g8
8-17-17-3x3-8-8-8-2-0x0-2x2-1x1-0-NCHW-FP16-F_g8
8-8-8-2x2-4-16-16-2-0x0-2x2-1x1-0-NCHW-FP16-B
4-1-16-1x5-6-1-12-2-0x0-1x1-1x1-0-NCHW-FP16-F
gemm-2x10x4-1-NT-FP16_biasFP16
END
gzip -k images.onnx
capture 0 "$firstpick" report - --device mi300x --dim x=2x3x32x32 --json <images.onnx.gz
has out '"calls":7,'
has out '"layers":\["one","two"\]'
touch gfx942130.HIP.3_5_1_abc.ufdb.txt  # names the build, without which no export is advised
expect 0 "--dim 'batch=2'" "$firstpick" report images.onnx --device mi300x --dim batch=2 --db gfx942130.*
expect 0 "" "$firstpick" export images.onnx --device mi300x --dim batch=2 --build 3.5.1.0a1b2c3d --all --out db
has db/*.ufdb.txt '^8-8-8-2x2-4-16-16-2-'
expect 0 mi210 "$firstpick" compare images.onnx --device mi300x --device mi210 --dim batch=2

expect 2 "give them with --dim batch=SIZE" "$firstpick" report images.onnx --device mi300x
expect 2 "did you mean 'batch'" "$firstpick" report images.onnx --device mi300x --dim batc=2
expect 2 "is not like batch=8" "$firstpick" report images.onnx --device mi300x --dim batch=0
head -c 200 images.onnx >short.onnx
expect 2 "short.onnx: it starts as an ONNX file does" "$firstpick" report short.onnx --device mi300x
echo gemm-8x8x8-1-NN-FP16 >keys.txt
expect 2 "--dim is for an ONNX file" "$firstpick" report keys.txt --device mi300x --dim batch=2

# Weights are passed over: 512 MiB of them are read within half that much address space. The bytes after the model
# add to its graph (field 7) an initializer (5) with that much raw data (9).
weighty() {
  cat images.onnx && printf '\x3a\x8c\x80\x80\x80\x02\x2a\x86\x80\x80\x80\x02\x4a\x80\x80\x80\x80\x02'
  head -c "$1" /dev/zero
}
(
  [[ -n ${FIRSTPICK_SANITIZED-} ]] || ulimit -v $((256 << 10))
  expect 0 '"calls":7,' "$firstpick" report - --device mi300x --dim batch=2 --json < <(weighty 512M)
  expect 2 "cut short" "$firstpick" report - --device mi300x --dim batch=2 < <(weighty 1M)
)

# The heads' shape is computed from the input's, as exporters do.
model attention.onnx 17 <<'END'
attention (float[batch, length, 64] x, float[64, 64] w, float[64] b) => (float[batch, 4, length, length] y) {
  product = MatMul(x, w)
  q = Add(b, product)
  shape = Shape(q)
  zero = Constant <value = int64[1] {0}> ()
  two = Constant <value = int64[1] {2}> ()
  four = Constant <value = int64[1] {4}> ()
  outer = Slice(shape, zero, two)
  width = Gather(shape, two)
  head = Div(width, four)
  wanted = Concat <axis = 0> (outer, four, head)
  heads = Reshape(q, wanted)
  left = Transpose <perm = [0, 2, 1, 3]> (heads)
  right = Transpose <perm = [0, 2, 3, 1]> (heads)
  y = MatMul(left, right)
  sum = Einsum <equation = "bij,jk->bik"> (x, w)
  odd = Mystery(x)
  lost = MatMul(odd, w)
}
END
keys_are attention.onnx --dim batch=3 --dim length=50 <<'END'
gemm-150x64x64-1-NN-FP32_biasFP32
gemm-50x50x16-12-NN-FP32
END
has err "left out 1 node \(first: sum\): the products within Einsum are not read"
has err "left out 1 node \(first: lost\): shapes are unknown from the Mystery node"

model pattern.onnx 17 <<'END'
pattern (float16[2, 4, 10, 16] q, float16[2, 4, 16, 12] k, float16[2, 4, 12, 8] v, float16[2, 1, 1, 12] padding,
         float16[5, 16] x, float16[16, 7] w1, float16[7, 3] w2) => (float16[2, 4, 10, 8] y) {
  scores = MatMul(q, k)
  weights = Softmax <axis = -1> (scores)
  y = MatMul(weights, v)
  again = MatMul(q, k)
  kept = GreaterOrEqual(padding, padding)
  padded = Where(kept, again, padding)
  wide = Cast <to = 1> (padded)
  wide_weights = Softmax <axis = 3> (wide)
  narrow = Cast <to = 10> (wide_weights)
  masked = MatMul(narrow, v)
  size = Constant <value = int64[2] {10, 12}> ()
  low = ConstantOfShape <value = float[1] {-1e4}> (size)
  future = Trilu(low)
  triangle = Cast <to = 10> (future)
  third = MatMul(q, k)
  hidden = Add(third, triangle)
  earlier = Softmax(hidden)
  causal = MatMul(earlier, v)
  logits = MatMul(x, w1)
  classes = Softmax(logits)
  not_attention = MatMul(classes, w2)
}
END
keys_are pattern.onnx <<'END'
attention:2x4x4x10x12x16x8-FP16-none-forward
attention:2x4x4x10x12x16x8-FP16-masked-forward
attention:2x4x4x10x12x16x8-FP16-causal-forward
gemm-5x7x16-1-NN-FP16
gemm-5x3x7-1-NN-FP16
END

# The last product shows that shapes are known behind these operators.
model operators.onnx '23, "com.microsoft": 1' <<'END'
operators (float16[2, 8, 10, 16] q, float16[2, 2, 30, 16] k, float16[2, 10, 128] x, float16[2, 10, 32] few,
           float16[2, 2, 90, 16] past, float16[128, 384] w, float16[384] b) => (float16[2, 10, 384] y) {
  standard = Attention <is_causal = 1> (q, k, k)
  flat = Attention <q_num_heads = 8, kv_num_heads = 2> (x, few, few)
  grouped = com.microsoft.GroupQueryAttention <num_heads = 8, kv_num_heads = 2> (flat, few, few, past, past)
  many = com.microsoft.MultiHeadAttention <num_heads = 4> (grouped, x, x)
  whole = com.microsoft.Attention <num_heads = 2> (many, w, b)
  y = MatMul(whole, w)
  headless = com.microsoft.MultiHeadAttention(x, x, x)
}
END
keys_are operators.onnx <<'END'
attention:2x8x2x10x30x16x16-FP16-causal-forward
attention:2x8x2x10x10x16x16-FP16-none-forward
attention:2x8x2x10x100x16x16-FP16-causal-forward
attention:2x4x4x10x10x32x32-FP16-none-forward
gemm-20x384x128-1-NN-FP16_biasFP16
attention:2x2x2x10x10x64x64-FP16-none-forward
gemm-20x384x128-1-NN-FP16
END
has err "left out 1 node \(first: headless\): the shapes of its inputs are unknown, or do not fit attention"

# PyTorch's (left, right, top, bottom) become ONNX's pads by way of a matrix.
model padded.onnx 17 <<'END'
padded (float[1, 2, 8, 8] x, float[2, 2, 1, 1] w) => (float[1, 2, 15, 11] y) {
  given = Constant <value = int64[8] {1, 2, 3, 4, 0, 0, 0, 0}> ()
  pairs = Constant <value = int64[2] {-1, 2}> ()
  back = Constant <value = int64[1] {-1}> ()
  end = Constant <value = int64[1] {-100}> ()
  zero = Constant <value = int64[1] {0}> ()
  matrix = Reshape(given, pairs)
  reversed = Slice(matrix, back, end, zero, back)
  sides = Transpose <perm = [1, 0]> (reversed)
  pads = Reshape(sides, back)
  larger = Pad(x, pads)
  y = Conv(larger, w)
}
END
keys_are padded.onnx <<<2-15-11-1x1-2-15-11-1-0x0-1x1-1x1-0-NCHW-FP32-F

model quantised.onnx 13 <<'END'
quantised (uint8[16, 32] a, int8[32, 8] b, float s, float[8] each, uint8 za, int8 zb, float[16, 32] real,
           uint8[1, 4, 8, 8] x, uint8[4, 4, 1, 1] w) => (int32[16, 8] y) {
  y = MatMulInteger(a, b)
  linear = QLinearMatMul(a, s, za, b, each, zb, s, za)
  left = DequantizeLinear(a, s)
  right = DequantizeLinear(b, each)
  both = MatMul(left, right)
  weights = MatMul(real, right)
  image = QLinearConv(x, s, za, w, s, za, s, za)
}
END
keys_are quantised.onnx <<'END'
gemm-16x8x32-1-NN-INT8_cINT32
gemm-16x8x32-1-NN-INT8_saTensor_sbVector_scTensor
gemm-16x8x32-1-NN-INT8_cFP32_saTensor_sbVector
gemm-16x8x32-1-NN-FP32_bINT8_sbVector
4-8-8-1x1-4-8-8-1-0x0-1x1-1x1-0-NCHW-INT8INT8INT32-F
END

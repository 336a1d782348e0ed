// One wave's product of two fragments of 16-bit elements, on each maker's matrix unit. A fragment is 16 lines of SLICE
// steps of k. Each unit says:
//
//   LANES                        the threads in a wave
//   FragmentRow, FragmentColumn  which result a lane's i-th sum is
//   StagedAlongK                 whether it wants an operand's rows in shared memory to be lines, or else steps
//   LoadFragment                 which elements a lane hands to the instruction, read 16 bytes at a time
//
// A test on the CPU defines UNIT itself, and emulates the bare instructions, such as `Issue`.

#define MMA 1      // NVIDIA's mma.sync
#define MFMA 2     // AMD CDNA
#define WMMA_11 3  // AMD RDNA 3
#define WMMA_12 4  // AMD RDNA 4
#define DPAS 5     // Intel Xe HPC and Xe2

#if defined(UNIT)
#define EMULATED
#elif defined(__CUDA_ARCH__)
#define UNIT MMA
#elif defined(__OPENCL_C_VERSION__)
#define UNIT DPAS
#elif defined(__GFX11__)
#define UNIT WMMA_11
#elif defined(__GFX12__)
#define UNIT WMMA_12
#else
#define UNIT MFMA
#endif

#define LANES (UNIT == MFMA ? 64 : UNIT == DPAS ? 16 : 32)
#define FRAGMENT_SUMS (256 / LANES)
#define SLICE (UNIT == MFMA ? 32 : 16)
#define FRAGMENT_RUNS (UNIT == WMMA_11 ? 2 : 2 * SLICE / LANES)

typedef struct {
  Run runs[FRAGMENT_RUNS];
} Fragment;

#ifndef PADDING
#define PADDING 0
#endif

// An element's place in shared memory, in rows of `width`. Without padding, each row has its runs in another order.
// Either way, the same run of 8 neighbouring rows lies in different banks.
FUNCTION int Offset(int row, int column, int width) {
  return row * (width + PADDING) + (PADDING > 0 ? column : column ^ (width < 64 ? row >> 1 & 3 : row & 7) * 8);
}

// `first_row` is a multiple of 8, so that it does not change the order, and the compiler sees a constant distance.
FUNCTION LOCAL const Run* RunAt(LOCAL const Element* tile, int first_row, int row, int column, int width) {
  LOCAL const char* in_first_rows = (LOCAL const char*)tile + 2 * Offset(row, column, width);
  return (LOCAL const Run*)in_first_rows + first_row * (width + PADDING) / 8;
}

#if UNIT == MMA

#ifndef EMULATED
#if TYPE == FP16
#define INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#else
#define INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#endif
FUNCTION void Issue(float* s, const unsigned* a, const unsigned* b) {
  asm(INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Four matrices of 8 by 8. Each lane names one row, and gets two elements of each matrix.
FUNCTION void LoadMatrices(unsigned* to, const void* row, int transposed) {
#define LOAD(order)                                                                        \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                        \
               : "r"((unsigned)__cvta_generic_to_shared(row))                              \
               : "memory")
  if (transposed) {
    LOAD(".trans");
  } else {
    LOAD("");
  }
}
#endif

FUNCTION int FragmentRow(int lane, int i) { return lane / 4 + i / 2 % 2 * 8; }
FUNCTION int FragmentColumn(int lane, int i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; }

FUNCTION int StagedAlongK(int is_a, int along_k) { return along_k; }

FUNCTION Fragment LoadFragment(const Element* tile, int is_a, int along_k, int line, int k, int width, int lane) {
  const int lines_on = (is_a ? lane >> 3 & 1 : lane >> 4) * 8, steps_on = (is_a ? lane >> 4 : lane >> 3 & 1) * 8;
  Fragment fragment;
  LoadMatrices(fragment.runs[0].words,
               along_k ? RunAt(tile, line, lines_on + (lane & 7), k + steps_on, width)
                       : RunAt(tile, k, steps_on + (lane & 7), line + lines_on, width),
               !along_k);
  return fragment;
}

FUNCTION void MultiplyFragment(float* sums, const Fragment* a, const Fragment* b) {
  Issue(sums, a->runs[0].words, b->runs[0].words);
  Issue(sums + 4, a->runs[0].words, b->runs[0].words + 2);
}

#elif UNIT == DPAS

#ifndef EMULATED
#if TYPE == FP16
#define INSTRUCTION intel_sub_group_f16_f16_matrix_mad_k16
#else
#define INSTRUCTION intel_sub_group_bf16_bf16_matrix_mad_k16
#endif
float8 __attribute__((overloadable)) INSTRUCTION(short8 a, int8 b, float8 sums);
FUNCTION void Issue(float* sums, const Element* a, const unsigned* b) {
  vstore8(INSTRUCTION(as_short8(vload8(0, a)), as_int8(vload8(0, b)), vload8(0, sums)), 0, sums);
}
#endif

FUNCTION int FragmentRow(int lane, int i) { return i; }
FUNCTION int FragmentColumn(int lane, int i) { return lane; }

// A lane has one step of each row of A, and every step of one column of B.
FUNCTION int StagedAlongK(int is_a, int along_k) { return !is_a; }

FUNCTION Fragment LoadFragment(LOCAL const Element* tile, int is_a, int along_k, int line, int k, int width, int lane) {
  Fragment fragment;
  UNROLL for (int i = 0; i < 2; ++i) {
    fragment.runs[i] = *RunAt(tile, is_a ? k : line, lane, (is_a ? line : k) + 8 * i, width);
  }
  return fragment;
}

FUNCTION void MultiplyFragment(float* sums, const Fragment* a, const Fragment* b) {
  Element rows[16];
  unsigned column[8];
  UNROLL for (int i = 0; i < 16; ++i) rows[i] = (Element)(a->runs[i / 8].words[i / 2 % 4] >> i % 2 * 16);
  UNROLL for (int i = 0; i < 8; ++i) column[i] = b->runs[i / 4].words[i % 4];
  Issue(sums, rows, column);
  Issue(sums + 8, rows + 8, column);
}

#else

// The steps that a lane has of one line. RDNA 3 wants them all, in both halves of the wave.
#define LANE_STEPS (UNIT == WMMA_11 ? 16 : FRAGMENT_SUMS)

#ifndef EMULATED
#if TYPE == FP16
typedef _Float16 Steps __attribute__((ext_vector_type(LANE_STEPS), may_alias, aligned(UNIT == MFMA ? 8 : 16)));
#define OF_TYPE(fp16, bf16) __builtin_amdgcn_##fp16
#else
typedef short Steps __attribute__((ext_vector_type(LANE_STEPS), may_alias, aligned(UNIT == MFMA ? 8 : 16)));
#define OF_TYPE(fp16, bf16) __builtin_amdgcn_##bf16
#endif
typedef float Sums __attribute__((ext_vector_type(FRAGMENT_SUMS)));
FUNCTION void Issue(float* sums, const Element* a, const Element* b) {
  const Steps rows = *(const Steps*)a, columns = *(const Steps*)b;
  Sums s;
  UNROLL for (int i = 0; i < FRAGMENT_SUMS; ++i) s[i] = sums[i];
#if UNIT == MFMA
  s = OF_TYPE(mfma_f32_16x16x16f16, mfma_f32_16x16x16bf16_1k)(rows, columns, s, 0, 0, 0);
#elif UNIT == WMMA_11
  s = OF_TYPE(wmma_f32_16x16x16_f16_w32, wmma_f32_16x16x16_bf16_w32)(rows, columns, s);
#else
  s = OF_TYPE(wmma_f32_16x16x16_f16_w32_gfx12, wmma_f32_16x16x16_bf16_w32_gfx12)(rows, columns, s);
#endif
  UNROLL for (int i = 0; i < FRAGMENT_SUMS; ++i) sums[i] = s[i];
}
#endif

FUNCTION int FragmentRow(int lane, int i) { return UNIT == WMMA_11 ? 2 * i + lane / 16 : lane / 16 * FRAGMENT_SUMS + i; }
FUNCTION int FragmentColumn(int lane, int i) { return lane % 16; }

FUNCTION int StagedAlongK(int is_a, int along_k) { return 1; }

// CDNA and RDNA 4 number a lane's steps otherwise, but any order gives the same sum if A and B agree on it. So on CDNA
// one run serves two instructions.
FUNCTION Fragment LoadFragment(const Element* tile, int is_a, int along_k, int line, int k, int width, int lane) {
  Fragment fragment;
  UNROLL for (int i = 0; i < FRAGMENT_RUNS; ++i) {
    fragment.runs[i] = *RunAt(tile, line, lane & 15, k + (UNIT == WMMA_11 ? i : lane >> 4) * 8, width);
  }
  return fragment;
}

FUNCTION void MultiplyFragment(float* sums, const Fragment* a, const Fragment* b) {
  UNROLL for (int i = 0; i < SLICE / 16; ++i) Issue(sums, (const Element*)a + 4 * i, (const Element*)b + 4 * i);
}

#endif

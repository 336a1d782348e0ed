// Hopper's own instructions, as functions. Addresses of type `unsigned` are in shared memory.

#define ASM(...) asm volatile(__VA_ARGS__ : "memory")

typedef struct __align__(64) {
  unsigned long opaque[16];
} TensorMap;

FUNCTION unsigned SharedAddress(const void* pointer) { return (unsigned)__cvta_generic_to_shared(pointer); }

// True in one thread of the warp.
FUNCTION int Elected() {
  int elected;
  asm volatile("{.reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p;}" : "=r"(elected));
  return elected;
}

FUNCTION int RankInCluster() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

// Threads that have ended count as having arrived. Only after the first kind are the others' writes sure to be seen.
FUNCTION void MeetCluster() { ASM("barrier.cluster.arrive; barrier.cluster.wait;" ::); }
FUNCTION void AwaitCluster() { ASM("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::); }

// Writes four sums to the shared memory of a block of the cluster.
FUNCTION void SendFour(unsigned address, int rank, const float* sums) {
  ASM("{.reg .b32 to; mapa.shared::cluster.u32 to, %0, %1; st.shared::cluster.v4.f32 [to], {%2, %3, %4, %5};}" ::"r"(address),
      "r"(rank), "f"(sums[0]), "f"(sums[1]), "f"(sums[2]), "f"(sums[3]));
}

FUNCTION void Meet(int name, int threads) { ASM("bar.sync %0, %1;" ::"r"(name), "r"(threads)); }
FUNCTION void Pass(int name, int threads) { ASM("bar.arrive %0, %1;" ::"r"(name), "r"(threads)); }

// Lets the copy engine and the tensor cores see what ordinary instructions wrote to shared memory.
FUNCTION void Publish() { ASM("fence.proxy.async.shared::cta;" ::); }

FUNCTION void StartGate(unsigned gate, int arrivals) {
  ASM("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(gate), "r"(arrivals));
}

FUNCTION void AwaitGate(unsigned gate, int phase) {
  ASM("{.reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again;}" ::"r"(gate),
      "r"(phase));
}

// Predicated, since a branch between two multiplications would make the second wait for the first.
FUNCTION void ArriveIf(int wanted, unsigned gate) {
  ASM("{.reg .pred p; setp.ne.b32 p, %1, 0; @p mbarrier.arrive.shared::cta.b64 _, [%0];}" ::"r"(gate), "r"(wanted));
}

FUNCTION void ArriveAndExpect(unsigned gate, int bytes) {
  ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(gate), "r"(bytes));
}

// Copies 16 bytes, or writes zeros if they do not exist.
#define COPY_RUN(cache, to, from, exists)                                                                      \
  ASM("{.reg .pred p; setp.eq.b32 p, %2, 0; cp.async." cache ".shared.global [%0], [%1], 16, p;}" ::"r"(to), \
      "l"(from), "r"(exists))

FUNCTION void ArriveAfterRuns(unsigned gate) { ASM("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(gate)); }

// A position in a tensor map, fastest first.
typedef struct {
  int at[5];
} Corner;

#define LOAD_BOX(mode, more) \
  "cp.async.bulk.tensor.5d.shared::cluster.global" mode " [%0], [%1, {%2, %3, %4, %5, %6}], [%7]" more ";"
#define ON_GATE ".mbarrier::complete_tx::bytes"
#define BOX(address, map, c) "r"(address), "l"(map), "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]), "r"(c.at[3]), "r"(c.at[4])

FUNCTION void LoadBox(unsigned to, const TensorMap* map, Corner corner, unsigned gate) {
  ASM(LOAD_BOX(ON_GATE, "")::BOX(to, map, corner), "r"(gate));
}

// The pixels from `corner` on, in the order of a convolution's outputs, each moved by (w, h, d).
FUNCTION void LoadPixels(unsigned to, const TensorMap* map, Corner corner, short w, short h, short d, unsigned gate) {
  ASM(LOAD_BOX(".im2col" ON_GATE, ", {%8, %9, %10}")::BOX(to, map, corner), "r"(gate), "h"(w), "h"(h), "h"(d));
}

FUNCTION void StoreBox(unsigned from, const TensorMap* map, Corner corner) {
  ASM("cp.async.bulk.tensor.5d.global.shared::cta.bulk_group [%1, {%2, %3, %4, %5, %6}], [%0];"
      "cp.async.bulk.commit_group;" ::BOX(from, map, corner));
}

#if TYPE == FP16
#define PAIR_TYPE "f16x2"
#else
#define PAIR_TYPE "bf16x2"
#endif

FUNCTION unsigned RoundPair(float first, float second) {
  unsigned pair;
  asm("cvt.rn." PAIR_TYPE ".f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
  return pair;
}

// To the nearest finite values of a C of 8 bits.
FUNCTION unsigned short RoundToBytes(float first, float second) {
  unsigned short pair;
  if (C_TYPE == INT8) {
    asm("{.reg .b32 both; cvt.pack.sat.s8.s32.b32 both, %2, %1, 0; cvt.u16.u32 %0, both;}"
        : "=h"(pair)
        : "r"(__float2int_rn(first)), "r"(__float2int_rn(second)));
  } else if (C_TYPE == FP8) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;" : "=h"(pair) : "f"(first), "f"(second));
  } else {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;" : "=h"(pair) : "f"(first), "f"(second));
  }
  return pair;
}

// Rounds a warp's 16 by 16 sums, and stores them as four 8 by 8 matrices. Each thread says where one row goes.
FUNCTION void StoreSixteen(unsigned row, const float* sums, int transposed) {
  unsigned pairs[4];
  UNROLL for (int i = 0; i < 4; ++i) pairs[i] = RoundPair(sums[2 * i], sums[2 * i + 1]);
#define STORE(order)                                                                                       \
  ASM("stmatrix.sync.aligned.m8n8.x4" order ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(pairs[0]), \
      "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]))
  if (transposed) {
    STORE(".trans");
  } else {
    STORE("");
  }
}

#define TEN(tens) \
  ",%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" \
  #tens "5,%" #tens "6,%" #tens "7,%" #tens "8,%" #tens "9"
#define NAMES_TO_29 "%2,%3,%4,%5,%6,%7,%8,%9" TEN(1) TEN(2)
#define NAMES_TO_59 NAMES_TO_29 TEN(3) TEN(4) TEN(5)
#define NAMES_TO_89 NAMES_TO_59 TEN(6) TEN(7) TEN(8)
#define SUMS_4(i) SUM(sums[i]), SUM(sums[i + 1]), SUM(sums[i + 2]), SUM(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define TEXT(token) #token
#define TEXT_OF(macro) TEXT(macro)

#define FLOAT_TYPE_1 ".f16"
#define FLOAT_TYPE_2 ".bf16"
#define FLOAT_TYPE_7 ".e4m3"
#define FLOAT_TYPE_8 ".e5m2"
#define JOIN(first, second) first##second
#define FLOAT_TYPE(type) JOIN(FLOAT_TYPE_, type)

#if A_TYPE == INT8
typedef int Sum;
#define SUM "+r"
#define FORM "k32.s32.s8.s8"
#define OPTIONS ""
#else
typedef float Sum;
#define SUM "+f"
#if A_TYPE > INT8
#define FORM "k32.f32" FLOAT_TYPE(A_TYPE) FLOAT_TYPE(B_TYPE)
#define OPTIONS ", 1, 1"
#else
#define FORM "k16.f32" FLOAT_TYPE(A_TYPE) FLOAT_TYPE(B_TYPE)
#define OPTIONS ", 1, 1, 1 - " TEXT_OF(A_ALONG_K) ", 1 - " TEXT_OF(B_ALONG_K)
#endif
#endif

// The columns of one instruction. FP8 needs one or two more sets of sums, for which the widest tiles have no room.
#if A_TYPE > INT8 && TILE_N == 256 && TURNS
#define WIDTH 64
#elif A_TYPE > INT8 && TILE_N == 256
#define WIDTH 128
#elif A_TYPE > INT8 && TILE_N == 192
#define WIDTH 96
#else
#define WIDTH TILE_N
#endif

#define WGMMA_WITH(adds, names, ...)                                                                             \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" TEXT_OF(WIDTH) FORM " {" names "}, %0, %1, " adds OPTIONS ";" \
               : "+l"(a), "+l"(b), __VA_ARGS__)
#define WGMMA(...)                  \
  if (adds) {                       \
    WGMMA_WITH("1", __VA_ARGS__);   \
  } else {                          \
    WGMMA_WITH("0", __VA_ARGS__);   \
  }

// Sixteen steps of an operand: 8 rows are 1024 bytes apart, and 64 lines 8192.
FUNCTION unsigned long Descriptor(unsigned address, int along_k, int sixteen) {
  const unsigned low = ((address & 0x3FFFF) >> 4 | (8192 >> 4) << 16) + sixteen * (along_k ? 2 : 128);
  return 1UL << 62 | (1024UL >> 4) << 32 | low;
}

// Starts a warpgroup's product of 64 by 16 and 16 by WIDTH, which it `adds` to the sums or puts in their place.
FUNCTION void MultiplySixteen(Sum* sums, unsigned a_tile, unsigned b_tile, int sixteen, int adds) {
  unsigned long a = Descriptor(a_tile, A_ALONG_K, sixteen), b = Descriptor(b_tile, B_ALONG_K, sixteen);
#if WIDTH == 64
  WGMMA(NAMES_TO_29 ",%30,%31,%32,%33", SUMS_32(0));
#elif WIDTH == 96
  WGMMA(NAMES_TO_29 TEN(3) TEN(4), SUMS_32(0), SUMS_16(32));
#elif WIDTH == 128
  WGMMA(NAMES_TO_59 ",%60,%61,%62,%63,%64,%65", SUMS_32(0), SUMS_32(32));
#elif WIDTH == 160
  WGMMA(NAMES_TO_59 TEN(6) TEN(7) ",%80,%81", SUMS_32(0), SUMS_32(32), SUMS_16(64));
#elif WIDTH == 192
  WGMMA(NAMES_TO_89 ",%90,%91,%92,%93,%94,%95,%96,%97", SUMS_32(0), SUMS_32(32), SUMS_32(64));
#else
  WGMMA(NAMES_TO_89 TEN(9) TEN(10) TEN(11) TEN(12), SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96));
#endif
}

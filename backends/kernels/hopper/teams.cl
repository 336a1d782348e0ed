// The shape of Hopper's kernel: its parameters, and what each thread of a team holds.
//
//   TILE_M, TILE_N        multiples of 64, but TILE_N may be 96 or 160 if MAPPED or if B runs along k
//   STAGES
//   TURNS                 the teams take whole tiles in turn, so that one writes while the other multiplies;
//                         otherwise each has half of every tile
//   A_ALONG_K, B_ALONG_K  whether the operand's aligned runs of 8 elements go along k or along its other index
//   MAPPED                the copy engine fills the stages from tensor maps; otherwise threads copy run by run
//
// A mixed GEMM also has these, and TYPE is then that of a C of 16 bits:
//
//   A_TYPE, B_TYPE, C_TYPE  inputs of 8 bits run along k, and only the instruction knows that an element is two of them
//   SWAPPED                 the Product is the transpose of the GEMM

#define INT8 3
#define INT32 4
#define FP8 7

#ifdef C_TYPE
#define FINISHES 1
#else
#define FINISHES 0
#define A_TYPE TYPE
#define B_TYPE TYPE
#define C_TYPE TYPE
#define SWAPPED 0
#endif

#define STEP 64
#define TEAM 128
#define SLAB_BYTES 8192
#define A_BYTES (TILE_M * 128)
#define B_SLABS ((TILE_N + 63) / 64)
#define STAGE_BYTES (A_BYTES + (B_ALONG_K ? TILE_N * 128 : B_SLABS * SLAB_BYTES))
#define TEAM_SLABS (TILE_M / (TURNS ? 64 : 128))
#define SUMS (TILE_N / 2)
// The warpgroup that fetches gives most of its registers to the teams.
#define LENDS_REGISTERS (FINISHES && MAPPED && TEAM_SLABS * SUMS >= 64)

// The names of the barriers. Each team has one of the last two kinds.
#define BOTH_TEAMS 1
#define WITHIN_TEAM 2
#define TURN_OF_TEAM 4

FUNCTION int RowOfSum(int i) { return THREAD % TEAM / 32 * 16 + THREAD % 32 / 4 + i / 2 % 2 * 8; }
FUNCTION int ColumnOfSum(int i) { return i / 4 * 8 + THREAD % 4 * 2 + i % 2; }

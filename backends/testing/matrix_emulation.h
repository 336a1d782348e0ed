// The makers' matrix instructions for BF16, emulated on the CPU backend's work-items from their documented layouts.
// Each takes the calling lane's registers, as `Issue` does in matrix_unit.cl, and every wave must call it together.
#pragma once

#include <cstddef>
#include <cstdint>

namespace firstpick::emulation {

// NVIDIA's mma.sync.m16n8k16, ldmatrix and cp.async. They have run on hardware, so they also check the emulation's own
// plumbing. A copy spoils its target at once, and arrives only when it is awaited.
namespace MMA {
void Issue(float* sums, const unsigned* a, const unsigned* b);
void LoadMatrices(unsigned* to, const void* row, int transposed);
void CopyRun(void* to, const void* from, int bytes, int exists);
void EndCopies();
void AwaitCopies(size_t unfinished);
}  // namespace MMA

// V_MFMA_F32_16X16X16_BF16 of CDNA.
namespace MFMA {
void Issue(float* sums, const uint16_t* a, const uint16_t* b);
}

// V_WMMA_F32_16X16X16_BF16 of RDNA 3 and of RDNA 4, in waves of 32.
namespace WMMA_11 {
void Issue(float* sums, const uint16_t* a, const uint16_t* b);
}
namespace WMMA_12 {
void Issue(float* sums, const uint16_t* a, const uint16_t* b);
}

// intel_sub_group_bf16_bf16_matrix_mad_k16 with 8 rows, and the 2D block loads, in sub-groups of 16. A matrix's width
// is in bytes; it and the height are given less one.
namespace DPAS {
void Issue(float* sums, const uint16_t* a, const unsigned* b);
void LoadRows(uint16_t* to, const uint16_t* base, int width, int height, int x, int y);
void LoadPairs(unsigned* to, const uint16_t* base, int width, int height, int x, int y);
}  // namespace DPAS

}  // namespace firstpick::emulation

// Compiles a piece of work for several widths of vector register, and runs the widest form that the processor has.
#pragma once

#include <cstddef>
#include <type_traits>

namespace firstpick {

template <size_t kBytes>
using VectorBytes = std::integral_constant<size_t, kBytes>;

// Takes the operators of its elements, on any processor.
template <typename Element, size_t kBytes>
using Vector [[gnu::vector_size(kBytes)]] = Element;

// `work` is called with a VectorBytes, and all that it calls in its own file is inlined. Every form gives the same bits
// if that file is compiled with -ffp-contract=off.
template <typename Work>
auto WithWidestVectors(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
    return [&] [[gnu::flatten]] ()
           __attribute__((target("avx512bw,avx512vl,fma"))) { return work(VectorBytes<64>()); }();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return [&] [[gnu::flatten]] () __attribute__((target("avx2,fma"))) { return work(VectorBytes<32>()); }();
#endif
  return work(VectorBytes<16>());
}

}  // namespace firstpick

// What Hopper's kernel takes beside a Product. Like ../arguments.h, which precedes it, host and device both compile it.
#ifndef FIRSTPICK_BACKENDS_KERNELS_HOPPER_ARGUMENTS_H_
#define FIRSTPICK_BACKENDS_KERNELS_HOPPER_ARGUMENTS_H_

// NOLINTBEGIN(modernize-use-using)

typedef struct {
  Product product;
  int items;             // tiles times splits
  int sharers;           // if above 1, a cluster of this many blocks takes the splits of one tile and adds them up
  int unfolds;           // A's tensor map is an image's, which the copy engine unfolds
  int maps_c;            // C has a tensor map
  int keeps_b;           // each stage has the same part of B on every lap, so the copy engine fetches it once
  int a_bytes, b_bytes;  // what the copy engine delivers for one step
  Finishing finishing;   // of a mixed GEMM
} Schedule;

// NOLINTEND(modernize-use-using)

#endif  // FIRSTPICK_BACKENDS_KERNELS_HOPPER_ARGUMENTS_H_

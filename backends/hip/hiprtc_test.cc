// The plugin's compiler on the real hiprtc, which needs no GPU. compile_test.sh covers every program.
#include "backends/hip/compiler.h"
#include "engine/base/testing.h"

namespace firstpick::hip {
namespace {

using testing::HasSubstr;

TEST(HiprtcTest, CompilesPrograms) {
  EXPECT_THAT(Compiler(Platform::kAmd, "gfx90a:sramecc+:xnack-").Compile("matrix_128x64_fp16"), HasSubstr("Tiled.kd"));
  EXPECT_THAT(Compiler(Platform::kAmd, "gfx1030").Compile("rearrange_bf16"), HasSubstr("Unfold.kd"));
}

TEST(HiprtcTest, ReportsAProgramThatDoesNotSuitTheTarget) {
  EXPECT_THAT([] { Compiler(Platform::kAmd, "gfx1030").Compile("matrix_128x64_fp16"); },
              testing::ThrowsMessage<plugin::Failure>(HasSubstr("does not compile with --gpu-architecture=gfx1030")));
}

}  // namespace
}  // namespace firstpick::hip

#include "firstpick/selector.h"

#include "engine/base/testing.h"

namespace firstpick {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class DeclaredSelection : public ::testing::Test {
 protected:
  absl::StatusOr<select::Selector> For(std::string_view key, const Limits& limits = {}) {
    return CreateSelector(ranker_, Unwrap(ParseKey(key)), candidates_, store_, "", limits);
  }

  ScratchFolder folder_;
  Ranker ranker_ = Unwrap(Ranker::Create({.device = "h100", .rule_folders = {folder_.Write("scan.yaml", R"(
format: 1
operation: {name: scan, sizes: [n], flops: n, bytes: 2 * n * type_size}
solvers:
  - {name: Serial, estimate: 1000}
  - {name: Blocked, parameters: {block: [8, 64]}, require: [whole: n % block == 0], workspace: block, estimate: 1}
)")}}));
  std::vector<select::Candidate> candidates_ = {{"Serial"}, {"Blocked", {{"block", 8}}}, {"Blocked[64]"}, {"Stranger"}};
  select::Store store_{{}};
};

TEST_F(DeclaredSelection, RulesRejectAndEstimateAndAStrangerIsTimed) {
  const select::Selector selector = Unwrap(For("scan:24-FP16"));
  EXPECT_THAT(selector.Order(), UnorderedElementsAre(0, 1, 3));
  EXPECT_THAT(selector.Trials(), UnorderedElementsAre(1, 3)) << "Serial is hopeless";
  EXPECT_EQ(selector.task().variant, "scan:#-FP16");
  EXPECT_THAT(selector.task().sizes, ElementsAre(24));
}

TEST_F(DeclaredSelection, AChoiceUnderALimitDoesNotSettleTheOneWithout) {
  select::Selector limited = Unwrap(For("scan:64-FP16", {.max_workspace_bytes = 8}));
  while (!limited.IsSettled()) limited.Timed(limited.Trials().front(), limited.Trials().front() == 1 ? 1 : 9);
  EXPECT_EQ(limited.Pick(), 1);
  EXPECT_TRUE(Unwrap(For("scan:64-FP16", {.max_workspace_bytes = 8})).IsSettled());
  EXPECT_THAT(Unwrap(For("scan:64-FP16")).Trials(), ElementsAre(2));
}

TEST_F(DeclaredSelection, AConfigurationThatTheRulesLackIsRefused) {
  candidates_.push_back({"Blocked", {{"block", 16}}});
  EXPECT_THAT(ErrorOf(For("scan:64-FP16")), HasSubstr("the rules have Blocked, but not as 'Blocked:block=16'"));
}

}  // namespace
}  // namespace firstpick

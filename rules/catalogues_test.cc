#include <algorithm>

#include "engine/base/testing.h"
#include "engine/io/file.h"
#include "engine/io/yaml.h"
#include "engine/miopen/key.h"
#include "engine/problem/random_problem.h"
#include "rules/language/rule_cases.h"
#include "rules/miopen_yaml.h"
#include "rules/native_yaml.h"

namespace firstpick::rules {
namespace {

using ::testing::IsEmpty;

class Catalogues : public ::testing::Test {
 protected:
  std::shared_ptr<const Catalogue> Load(std::string_view packed) const {
    return Unwrap(Catalogue::Compile(Unwrap(UnpackDocuments(packed)), {}, devices_.architectures()));
  }

  void ExpectCasesHoldAndCover(std::string_view packed, bool native) const {
    CaseRunner runner(Load(packed), devices_);
    for (const std::string& path : Unwrap(ListFolder("testdata/rule_cases"))) {
      if (BaseName(path).starts_with("native_") != native) continue;
      EXPECT_EQ(ErrorOf(runner.Run(Unwrap(ReadYaml(path)))), "no error");
    }
    EXPECT_THAT(runner.failures(), IsEmpty());
    EXPECT_THAT(runner.Untested(), IsEmpty());
  }

  DeviceTable devices_ = Unwrap(DeviceTable::BuiltIn());
};

TEST_F(Catalogues, EveryMiopenClauseIsTestedFromBothSides) { ExpectCasesHoldAndCover(PackedMiopenRules(), false); }
TEST_F(Catalogues, EveryNativeClauseIsTestedFromBothSides) { ExpectCasesHoldAndCover(PackedNativeRules(), true); }

TEST_F(Catalogues, AWrongCaseFails) {
  CaseRunner runner(Load(PackedMiopenRules()), devices_);
  ASSERT_TRUE(runner
                  .Run(Unwrap(ParseYaml("wrong",
                                        "- {solver: GemmFwdRest, device: gfx942, version: '3.5', base: conv -F 1,\n"
                                        "   accept: [{workspace: 1}, {change: -F 2}], reject: [{clause: forward}]}")))
                  .ok());
  EXPECT_EQ(runner.failures().size(), 3);
  EXPECT_THAT(runner.Untested(), ::testing::Not(IsEmpty()));
}

TEST_F(Catalogues, ProgramsAgreeWithFoldingOnRandomProblems) {
  const std::shared_ptr<const Catalogue> catalogue = Load(PackedMiopenRules());
  std::mt19937_64 random(3);
  for (const char* const device : {"gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1201"}) {
    for (const Version version : {Version{2, 20}, Version{3, 3}, Version{3, 6}}) {
      const std::unique_ptr<const Rules> rules = BindRules(catalogue, Unwrap(devices_.Find(device)), version);
      for (int i = 0; i < 200; ++i) {
        const Problem problem = RandomConvolution(random);
        Candidates admitted;
        rules->Admit(problem, admitted);
        const std::vector<std::optional<Rejection>> rejections = rules->Judge(problem);
        ASSERT_EQ(std::ranges::count(rejections, false, &std::optional<Rejection>::has_value), admitted.size());
        for (const Candidate& candidate : admitted) ASSERT_FALSE(rejections[candidate.solver]) << FormatKey(problem);
      }
    }
  }
}

}  // namespace
}  // namespace firstpick::rules

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/device/device_table.h"
#include "engine/io/yaml.h"
#include "engine/miopen/driver_command.h"
#include "rules/language/bound_rules.h"

namespace firstpick::rules {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kHead =
    "format: 1\nsolvers:\n  - name: S\n    id: 1\n    algorithm: Direct\n    needs_compile: false\n";
constexpr std::string_view kPlain = "    estimate: 1\n    require: []\n";

class Language : public ::testing::Test {
 protected:
  absl::StatusOr<std::shared_ptr<const Catalogue>> Compile(std::string_view yaml,
                                                           std::string_view added = "format: 1") const {
    absl::StatusOr<Document> document = ParseYaml("my.yaml", yaml);
    if (!document.ok()) return document.status();
    return Catalogue::Compile({*document}, {Unwrap(ParseYaml("added.yaml", added))}, devices_.architectures());
  }

  // `rest` continues solver S, from line 7.
  std::string ErrorIn(std::string_view rest) const { return ErrorOf(Compile(absl::StrFormat("%s%s", kHead, rest))); }
  std::string ErrorInClause(std::string_view expression) const {
    return ErrorIn(absl::StrFormat("    estimate: 1\n    require:\n      - it: %s\n", expression));
  }

  std::unique_ptr<const Rules> Bind(std::string_view rest, Version version = {3, 5},
                                    const Switches& switches = {}) const {
    return BindRules(Unwrap(Compile(absl::StrFormat("%s%s", kHead, rest))), Unwrap(devices_.Find("mi300x")), version,
                     switches);
  }

  // "true", "false" or "undefined", on which the program and the folding of Judge must agree.
  std::string Truth(std::string_view expression, std::string_view definitions = "") const {
    const auto rules =
        Bind(absl::StrFormat("    estimate: 1\n    require:\n      - it: %s\n%s", expression, definitions));
    const std::optional<Rejection> rejection = rules->Judge(problem_).front();
    EXPECT_EQ(Admitted(*rules).empty(), rejection.has_value()) << expression;
    return !rejection ? "true" : rejection->overflowed ? "undefined" : "false";
  }

  Candidates Admitted(const Rules& rules) const {
    Candidates admitted;
    rules.Admit(problem_, admitted);
    return admitted;
  }

  DeviceTable devices_ = Unwrap(DeviceTable::BuiltIn());
  Problem problem_ = Unwrap(ParseProblems("convfp16 -n 7 -c 6 -H 10 -W 12 -k 8 -q 1 -u 2 -F 2")).front();
};

TEST_F(Language, Evaluates) {
  for (const char* const expression : {"n + c * k == 55",
                                       "(n + c) * k == 104",
                                       "k - c - 1 == 1",
                                       "-n / 2 == -3",
                                       "-n % 2 == -1",
                                       "-n^2 == -49",
                                       "2 * n^2 == 98",
                                       "n / 2.0 == 3.5",
                                       "real(n) / 2 > 3",
                                       "1e-3 * n < 0.008",
                                       "ceil_div(n, 2) == 4",
                                       "ceil_div(-n, 2) == -3",
                                       "round_up(n, 4) == 8",
                                       "min(n, c, k) == 6",
                                       "max(n, 7.5) == 7.5",
                                       "n >= 7 and n <= 7",
                                       "n > 7 or c != 7",
                                       "not n == 8",
                                       "n == 7 or n == 8 and false",
                                       "(if n > 7 then 1 else if c == 6 then 2 else 3) == 2",
                                       "n in [1, c + 1]",
                                       "1_000 * n == 7000",
                                       "0.0 * -n == 0",
                                       "out_h == 4 and out_w == 12 and in_d == 1 and pad_d == 0",
                                       "direction == bwd and x_type == fp16 and y_size == 2 and w_layout == nchw",
                                       "flops == 2.0 * 7 * 8 * 48 * 54",
                                       "arch in [gfx90a, gfx942] and units == 304 and has(mfma) and not has(wmma)",
                                       "version > v2.20 and version < v3.10"}) {
    EXPECT_EQ(Truth(expression), "true") << expression;
    EXPECT_EQ(Truth(absl::StrFormat("not (%s)", expression)), "false") << expression;
  }
}

TEST_F(Language, OverflowAndDivisionByZeroReject) {
  for (const char* const expression :
       {"n * 2^62 > 0", "not (n * 2^62 > 0)", "n * 2^62 * 0 == 0", "n + 9223372036854775807 != 0", "c / pad_h >= 0",
        "c % pad_h == 0", "1.0 / pad_h > 0", "min(c / pad_h, 1) <= 1", "c / pad_h > 0 or n == 8",
        "if c / pad_h > 0 then true else true"}) {
    EXPECT_EQ(Truth(expression), "undefined") << expression;
  }
  EXPECT_EQ(Truth("pad_h == 0 or c / pad_h > 0"), "true");
  EXPECT_EQ(Truth("pad_h > 0 and c / pad_h > 0"), "false");
  EXPECT_EQ(Truth("(if pad_h > 0 then c / pad_h else 5) == 5"), "true");
}

TEST_F(Language, DefinitionsTakeParametersInAnyOrder) {
  EXPECT_EQ(Truth("twice(twice(n)) == 28 and twice(0.5) == 1 and shadow(1) == 8",
                  "define:\n  twice(a): two * a\n  two: 2\n  shadow(n): n + batch\n  batch: n\n"),
            "true");
}

TEST_F(Language, AMistakeGivesItsPlaceAndTheNearestName) {
  EXPECT_EQ(ErrorInClause("n > 1 and strid_h == 1"), "my.yaml:9:23: unknown name 'strid_h'; did you mean 'stride_h'?");
  EXPECT_EQ(ErrorInClause(">-\n          n > 1\n          and x_type == fp61"),
            "my.yaml:11:25: unknown name 'fp61'; did you mean 'fp64'?");
  EXPECT_EQ(ErrorInClause("ceildiv(n, 2) > 1"), "my.yaml:9:13: unknown function 'ceildiv'; did you mean 'ceil_div'?");
  EXPECT_EQ(ErrorInClause("x_type == nchw"), "my.yaml:9:20: cannot compare a data type with a layout");
  EXPECT_EQ(ErrorInClause("n + 1"), "my.yaml:9:13: expected a boolean, but this is an integer");
  EXPECT_EQ(ErrorInClause("n > 1 && c > 1"), "my.yaml:9:19: write 'and' for '&&'");
  EXPECT_EQ(ErrorInClause("(n > 1"), "my.yaml:9:19: expected ')', found the end of the expression");
  EXPECT_THAT(ErrorInClause("version > 3.5"), HasSubstr("a version is written v3.5"));
  EXPECT_THAT(ErrorInClause("1 < n < 9"), HasSubstr("do not chain"));
  EXPECT_THAT(ErrorInClause("n % 2.0 == 0"), HasSubstr("'%' takes integers"));
  EXPECT_THAT(ErrorInClause("2^n > 0"), HasSubstr("constant integer"));
  EXPECT_THAT(ErrorInClause("min(n) > 0"), HasSubstr("takes 2 or more arguments"));
  EXPECT_THAT(ErrorInClause("n < 9223372036854775808"), HasSubstr("does not fit 64 bits"));
}

TEST_F(Language, AMistakeInAnEntryGivesItsPlace) {
  const std::string plain(kPlain);
  EXPECT_EQ(ErrorIn(plain + "    workspce: 1\n"), "my.yaml:9:5: unknown field 'workspce'; did you mean 'workspace'?");
  EXPECT_EQ(ErrorIn("    require: []\n"), "my.yaml:3:5: the field 'estimate' is missing");
  EXPECT_THAT(ErrorIn(plain + "    architectures: [gfx9042]\n"),
              HasSubstr("9:21: unknown architecture 'gfx9042'; did you mean 'gfx942'?"));
  EXPECT_THAT(ErrorIn(plain + "    workspace: 0.5\n"), HasSubstr("9:16: expected an integer"));
  EXPECT_THAT(ErrorIn(plain + "    timed_as: T\n"), HasSubstr("timed_as: unknown solver 'T'"));
  EXPECT_THAT(ErrorIn(plain + "    variants: [{name: A}, {name: B}]\n"), HasSubstr("id 1 already belongs to A"));
  EXPECT_THAT(ErrorIn(plain + "define: {unused: nn}\n"), HasSubstr("9:18: unknown name 'nn'"));
  EXPECT_THAT(ErrorIn(plain + "define: {n: 1}\n"), HasSubstr("'n' is built in"));
  EXPECT_THAT(ErrorIn(plain + "    workspace: a\ndefine: {a: b, b: a}\n"), HasSubstr("'a' is defined through itself"));
  EXPECT_THAT(ErrorIn("    estimate: 1\n    require: [n > 1]\n"), HasSubstr("a clause is 'name: expression'"));
  EXPECT_EQ(ErrorOf(Compile("format: 2")), "my.yaml:1:9: format 2 is unknown; this release reads format 1");
}

TEST_F(Language, RunawayExpressionsAreRefused) {
  EXPECT_THAT(ErrorInClause(std::string(5000, '(') + "true"), HasSubstr("nested more than"));
  std::string sum = "0";
  std::string chain = "    workspace: d0\ndefine:\n  d2000: 1\n";
  for (int i = 0; i < 2000; ++i) {
    sum += " + n";
    absl::StrAppendFormat(&chain, "  d%d: d%d + n\n", i, i + 1);
  }
  EXPECT_THAT(ErrorInClause(sum + " > 0"), HasSubstr("more than 500 operators"));
  EXPECT_THAT(ErrorIn(std::string(kPlain) + chain), HasSubstr("nest more than"));
}

TEST_F(Language, ARejectionIsData) {
  const auto rules = Bind(
      "    estimate: 1\n    workspace: n * 100\n    require:\n      - odd: n % 2 == 1\n      - small\n"
      "define:\n  cap: 600\n  small: workspace <= cap or x_type == fp32\n");
  const Rejection rejection = rules->Judge(problem_).front().value();
  EXPECT_EQ(rejection.clause, "small");
  EXPECT_EQ(rejection.condition, "workspace <= cap or x_type == fp32");
  EXPECT_EQ(rejection.place, "my.yaml:14");
  std::string values;
  for (const auto& [name, value] : rejection.values) absl::StrAppendFormat(&values, "%s=%s ", name, value);
  EXPECT_EQ(values, "workspace=700 cap=600 x_type=fp16 ");
}

TEST_F(Language, VariantsBindTheirOwnNames) {
  const auto rules = Bind(
      "    estimate: workspace / 2.0\n    workspace: scaled\n    require: []\n    with: {parts: 2}\n"
      "    variants: [{name: A}, {name: B, id: 2, with: {parts: 3}, deterministic: n < 5}]\ndefine: {scaled: parts * "
      "n}\n");
  EXPECT_TRUE(Admitted(*rules) == Candidates({{0, true, 14}, {1, false, 21}}));
  EXPECT_EQ(rules->EstimateMs(problem_, 1), 10.5);
}

TEST_F(Language, AVariantsNameHidesADefinition) {
  const auto rules = Bind(
      "    estimate: 1\n    workspace: scaled\n    require: []\n"
      "    variants: [{name: A}, {name: B, id: 2, with: {parts: 3}}, {name: C, id: 3}]\n"
      "define: {scaled: parts * n, parts: 2}\n");
  EXPECT_TRUE(Admitted(*rules) == Candidates({{0, true, 14}, {1, true, 21}, {2, true, 14}}));
}

TEST_F(Language, FieldsImplyClauses) {
  const auto clause = [&](std::string_view field, Version version = {3, 5}, const Switches& switches = {}) {
    const auto rules = Bind(absl::StrFormat("%s    %s\n", kPlain, field), version, switches);
    const std::optional<Rejection> rejection = rules->Judge(problem_).front();
    EXPECT_EQ(Admitted(*rules).empty(), rejection.has_value()) << field;
    return rejection ? rejection->clause : "kept";
  };
  EXPECT_EQ(clause("since: 3.5"), "kept");
  EXPECT_EQ(clause("since: 3.5", {3, 4}), "version");
  EXPECT_EQ(clause("until: 2.20", {3, 0}), "version");
  EXPECT_EQ(clause("architectures: [gfx950]"), "architecture");
  EXPECT_EQ(clause("operation: gemm"), "operation");
  EXPECT_EQ(clause("workspace: n * 2^62"), "workspace");
  EXPECT_EQ(clause("workspace: -n"), "workspace");
  EXPECT_EQ(clause("workspace: recorded"), "kept");
  EXPECT_EQ(clause("enabled_by: ON"), "enabled");
  EXPECT_EQ(clause("enabled_by: ON", {3, 5}, {{"ON", true}}), "kept");
  EXPECT_EQ(clause("disabled_by: [OFF]", {3, 5}, {{"OFF", false}}), "enabled");
  EXPECT_EQ(clause("\ncatalogue: {variables: {Direct: OFF}}", {3, 5}, {{"OFF", false}}), "enabled");
  EXPECT_EQ(clause("\ncatalogue: {variables: {GEMM: OFF}}", {3, 5}, {{"OFF", false}}), "kept");
}

TEST_F(Language, AVetoHoldsWhateverTheOtherClausesSay) {
  const auto rules = Bind("    estimate: 1\n    require: [early: n < 0, {sound: n < 0, veto: Report 7.}]\n", {3, 5});
  EXPECT_EQ(rules->Judge(problem_).front()->veto, "");
  EXPECT_EQ(rules->Vetoes(problem_).front()->clause, "sound");
  EXPECT_EQ(rules->Vetoes(problem_).front()->veto, "Report 7.");
  EXPECT_FALSE(Bind("    estimate: 1\n    require: [early: n < 0]\n", {3, 5})->Vetoes(problem_).front());
}

TEST_F(Language, ASolverHasTheNameOfTheVersion) {
  const std::string renamed = std::string(kPlain) + "    former_name: {name: Old, until: 3.4}\n";
  EXPECT_EQ(Bind(renamed, {3, 4})->solvers().front().name, "Old");
  EXPECT_EQ(Bind(renamed, {3, 5})->solvers().front().name, "S");
}

TEST_F(Language, AnAddedSolverReplacesOneOfItsName) {
  const std::string original = absl::StrFormat("%s%s", kHead, kPlain);
  const auto catalogue = Unwrap(Compile(original + "define: {shared: 5}\n", original + "    workspace: shared\n"));
  ASSERT_EQ(catalogue->rules().size(), 1);
  EXPECT_EQ(catalogue->rules().front().solver.defined_at, "added.yaml:3");
}

}  // namespace
}  // namespace firstpick::rules

#include "firstpick/configs.h"

#include <random>

#include "engine/base/testing.h"
#include "engine/db/perf_db.h"
#include "engine/io/yaml.h"
#include "firstpick/config_predictor.h"
#include "models/data/config_model.h"

namespace firstpick {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kTunedSolver = "ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC";
constexpr std::string_view kCk = "ConvHipImplicitGemmGroupFwdXdlops";
constexpr std::string_view kKey = "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F";
constexpr std::string_view kPerfKey = "2x64x56x56x1x3x3x1x64x8x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF";

// Each solver's configuration, as "SOURCE TEXT".
std::map<std::string_view, std::string> PickedConfigs(const Options& options, std::string_view key,
                                                      const Limits& limits = {}) {
  static std::vector<Ranker> kept;  // the names point into them
  const Ranker& ranker = kept.emplace_back(Unwrap(Ranker::Create(options)));
  const ConfigPicker picker = Unwrap(ConfigPicker::Create(ranker, options));
  const Problem problem = Unwrap(ParseKey(key));
  const Ranking ranking = Unwrap(ranker.Rank(problem, limits));
  const Configs configs = picker.Pick(problem, ranking, limits);
  std::map<std::string_view, std::string> picked;
  for (size_t i = 0; i < ranking.size(); ++i) {
    if (configs[i].text.empty()) continue;
    picked[ranking[i].solver->name] = std::string(NameOf(configs[i].source)) + " " + std::string(configs[i].text);
  }
  return picked;
}

TEST(Configs, TheUsersComesFirstThenTheSystemsThenTheModels) {
  const ScratchFolder folder;
  const std::string start = std::string(kPerfKey) + "=" + std::string(kTunedSolver);
  folder.Write("gfx942130.db.txt", start + ":shipped;ConvBinWinogradRxSf3x2:17\n");
  const std::string user = folder.Write("gfx942130.HIP.3_6_0_a.udb.txt", start + ":tuned\n");
  folder.Write("gfx90a68.db.txt", std::string(kPerfKey) + "=" + std::string(kCk) + ":another device's\n");
  Options options{.device = "gfx942:304", .databases = {folder.path()}};
  auto picked = PickedConfigs(options, kKey);
  EXPECT_EQ(picked[kTunedSolver], "user-db tuned");
  EXPECT_EQ(picked["ConvBinWinogradRxSf3x2"], "system-db 17");
  EXPECT_THAT(picked[kCk], StartsWith("model DeviceGroupedConvFwd"));

  // An exported prediction is not a tuned entry.
  folder.Write("gfx942130.HIP.3_6_0_a.udb.txt.predicted", "firstpick-predictions 1\n" + start + ":tuned\n");
  EXPECT_EQ(PickedConfigs(options, kKey)[kTunedSolver], "system-db shipped");
  options.databases = {user};
  EXPECT_THAT(PickedConfigs(options, kKey)[kTunedSolver], StartsWith("model fwd,nhwc,fp16,"));
  options.use_model = false;
  EXPECT_TRUE(PickedConfigs(options, kKey).empty());
}

TEST(Configs, APredictionIsSpelledForItsVersionOrLeftOut) {
  const std::string_view key = "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-W";
  const std::string_view solver = "ConvHipImplicitGemmGroupWrwXdlops";
  EXPECT_THAT(PickedConfigs({.device = "gfx942"}, key)[solver], testing::ContainsRegex(">\\+[0-9]+$"));
  EXPECT_THAT(PickedConfigs({.device = "gfx942"}, key, {.deterministic = true})[solver], testing::EndsWith(">+1"));
  const auto older = PickedConfigs({.device = "gfx942", .miopen_version = {3, 2}}, key);
  EXPECT_FALSE(older.contains(solver));
  EXPECT_TRUE(older.contains("ConvAsmImplicitGemmGTCDynamicWrwXdlopsNHWC"));
  EXPECT_TRUE(PickedConfigs({.device = "gfx1100"}, key).empty());
}

TEST(Configs, TheTileFollowsTheProblem) {
  const auto rules = Unwrap(BuiltInConfigRules(Unwrap(DeviceTable::BuiltIn())));
  const auto area = [&](std::string_view key) {
    const auto config =
        rules->Parse(kTunedSolver, PickedConfigs({.device = "gfx942"}, key)[kTunedSolver].substr(strlen("model ")));
    return config ? rules->Field(*config, "tile_m") * rules->Field(*config, "tile_n") : 0;
  };
  EXPECT_GE(area("512-128-128-3x3-512-128-128-16-1x1-1x1-1x1-0-NCHW-FP16-F"), 128 * 128);
  EXPECT_THAT(area("64-7-7-1x1-32-7-7-1-0x0-1x1-1x1-0-NCHW-FP16-F"),
              testing::AllOf(testing::Gt(0), testing::Le(64 * 64)));
}

TEST(ConfigRules, ParseFieldsAndNameTheFailedClause) {
  const DeviceTable devices = Unwrap(DeviceTable::BuiltIn());
  const auto rules = Unwrap(BuiltInConfigRules(devices));
  const auto clause = [&](std::string_view solver, const std::string& text, std::string_view key,
                          Version version = {3, 6}) {
    const auto config = rules->Parse(solver, text);
    const rules::Setting setting = rules->SettingOf(Unwrap(devices.Find("gfx942")), version, {});
    return config ? rules->FailedClause(*config, Unwrap(ParseKey(key)), setting) : "unknown";
  };
  const auto assembly = [](std::string_view start, int split) {
    return std::string(start) + ",128,64,32,32,32,8,1,1,1,2,0,0," + std::to_string(split) +
           ",0,0,1,8,2,1,1,4,1,64,1,8,1,1,1,4,1,64,7";
  };
  EXPECT_EQ(clause(kTunedSolver, assembly("fwd,nhwc,fp16,0,1", 1) + "[1]", kKey), "");
  EXPECT_EQ(clause(kTunedSolver, assembly("fwd,nhwc,fp16,0,1", 2), kKey), "channels_fill_steps");
  EXPECT_EQ(clause(kTunedSolver, assembly("fwd,nhwc,fp16,0,0", 0), kKey), "gathers_unless_plain");
  EXPECT_EQ(clause(kTunedSolver, assembly("fwd,nhwc,bf16,0,1", 0), kKey), "same_type");
  EXPECT_EQ(clause(kTunedSolver, assembly("bwd,nhwc,fp16,0,1", 0), kKey), "unknown");
  EXPECT_EQ(clause(kTunedSolver, assembly("fwd,nhwc,fp16,0,1", 99), kKey), "unknown");
  EXPECT_EQ(clause(kTunedSolver, assembly("fwd,nhwc,fp16,0,1", 0) + ",", kKey), "unknown");

  const std::string_view solver = "ConvHipImplicitGemmGroupWrwXdlops";
  const std::string kernel =
      "DeviceGroupedConvBwdWeight_Xdl_CShuffle<64, 64, 32, 4, Default, 8, 2, 1, 8, 4, 8, 2, 1, 1, 8>";
  const std::string_view small = "64-8-8-3x3-64-8-8-8-1x1-1x1-1x1-0-NCHW-FP16-W";
  const std::string_view huge = "64-1024-1024-3x3-64-1024-1024-64-1x1-1x1-1x1-0-NCHW-FP16-W";
  EXPECT_EQ(clause(solver, kernel + "+4", small), "");
  EXPECT_EQ(clause(solver, kernel, small), "split_as_in_this_version");
  EXPECT_EQ(clause(solver, kernel + "+4", "64-8-8-3x3-3-8-8-8-1x1-1x1-1x1-0-NCHW-FP16-W"), "vectors_fit_channels");
  EXPECT_EQ(clause(solver, kernel + "+4", huge), "indices_fit_int32");
  EXPECT_EQ(clause(solver, kernel + "+4", huge, {3, 5}), "");
}

TEST(ConfigRules, AFilterTakesEachConfigurationsOwnConditions) {
  const DeviceTable devices = Unwrap(DeviceTable::BuiltIn());
  std::vector<Document> documents;
  documents.push_back(Unwrap(ParseYaml("test.yaml", R"(
format: 1
configurations:
  - solvers: [S]
    spelling: "{width}"
    require: [fits: c % width == 0 and k / (width - 4) != 1000]
    predict_if: [width != 2, n >= width % 3]
)")));
  const auto rules = Unwrap(rules::ConfigRules::Compile(std::move(documents), devices.architectures()));
  const rules::Setting setting = rules->SettingOf(Unwrap(devices.Find("gfx942")), {3, 6}, {});
  std::vector<rules::ParsedConfig> configs;
  for (int width = 1; width <= 150; ++width) {
    configs.push_back(rules->Parse("S", std::to_string(width)).value_or(rules::ParsedConfig()));
  }
  const auto suiting = rules->MakeFilter(configs, setting)
                           .Suiting(Unwrap(ParseKey("140-8-8-1x1-64-8-8-1-0x0-1x1-1x1-0-NCHW-FP16-F")), setting);
  std::vector<size_t> widths;
  for (size_t i = 0; i < 64 * suiting.size(); ++i) {
    if ((suiting[i / 64] >> i % 64 & 1) != 0) widths.push_back(i + 1);
  }
  // 4 divides by zero, and 5, 14, 20, 35 and 140 need a batch of two.
  EXPECT_THAT(widths, testing::ElementsAre(1, 7, 10, 28, 70));
}

TEST(ConfigModel, ScoresAsPlainArithmeticDoes) {
  constexpr uint16_t kCount = 40;
  const std::vector<configs::KnownConfig> known(kCount, {.solver = "S", .text = ""});
  std::vector<float> weights(configs::kTrunkWeights + known.size() * configs::kVectorSize);
  std::minstd_rand random(1);
  for (float& weight : weights) weight = static_cast<float>(random() % 65) / 256 - 0.125F;
  const std::string bytes = configs::ConfigModel::Serialise(known, weights);
  const configs::ConfigModel model = Unwrap(configs::ConfigModel::Read(bytes));
  const auto problem = std::get<Convolution>(Unwrap(ParseKey(kKey)));

  configs::Terms terms = configs::DescribeProblem(problem, {2, 304});
  configs::Row row;
  for (size_t layer = 0; layer <= configs::kLayers; ++layer) {
    row.fill(0);
    for (const configs::Term term : terms) {
      for (size_t i = 0; i < configs::kWidth; ++i) row[i] += term.value * weights[term.row * configs::kWidth + i];
    }
    configs::Rectify(row, layer, terms);
  }
  const configs::Row embedded = model.Embed(problem, {2, 304});
  for (size_t i = 0; i < configs::kWidth; ++i) ASSERT_NEAR(embedded[i], row[i], 0.005) << i;

  const configs::Product product = configs::ProductOf(problem, {2, 304});
  std::vector<configs::Tiling> tilings;
  std::vector<configs::Choice> choices;
  std::vector<float> scores;
  for (uint16_t config = 0; config < kCount; ++config) {
    tilings.push_back({16 << config % 5, 16 << config % 4, 32, 1 + config % 3});
    choices.push_back({config, config});
    configs::Fit fit;
    configs::FindFits(product, std::span(tilings).last(1), &fit);
    const float* const vector = &weights[configs::kTrunkWeights + config * configs::kVectorSize];
    const float* const half = &row[configs::HalfOf("S")];
    float& score = scores.emplace_back();
    for (size_t i = 0; i < configs::kFitStart; ++i) score += half[i] * vector[i];
    for (size_t i = configs::kFitStart; i < configs::kVectorSize; ++i)
      score += fit[i - configs::kFitStart] * (half[i] + vector[i]);
  }
  // The best of what is left, again and again, gives the whole order.
  for (float last = INFINITY; !choices.empty();) {
    const auto best = static_cast<size_t>(&model.Best(embedded, product, tilings, choices) - model.configs().data());
    ASSERT_LT(scores[best], last + 0.01F);
    last = scores[best];
    std::erase_if(choices, [&](configs::Choice choice) { return choice.config == best; });
  }
}

TEST(ConfigModel, ACutFileIsRefused) {
  const std::string_view bytes = ConfigModelBytes();
  EXPECT_THAT(ErrorOf(configs::ConfigModel::Read(bytes.substr(0, bytes.size() - 1))), HasSubstr("wrong size"));
}

TEST(PerfDbKey, ReadsBack) {
  for (const std::string_view key :
       {kKey, std::string_view("128-28-28-3x3-64-56-56-8-1x1-2x2-1x1-0-NHWC-NHWC-NHWC-BF16-W_g2"),
        std::string_view("8-5-6-7-1x2x3-16-5-5-5-2-0x0x0-1x1x1-1x1x1-0-NCDHW-FP32-F_cxTF32")}) {
    EXPECT_EQ(FormatKey(Unwrap(ParsePerfDbKey(PerfDbKey(std::get<Convolution>(Unwrap(ParseKey(key))))))), key);
  }
  EXPECT_THAT(ErrorOf(ParsePerfDbKey("2x64")), HasSubstr("21 sizes"));
}

}  // namespace
}  // namespace firstpick

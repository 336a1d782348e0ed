#include "models/train/train.h"

#include <cmath>
#include <random>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/eval/score.h"
#include "engine/miopen/key.h"
#include "engine/rank/fakes.h"
#include "models/serve/built_in.h"
#include "models/serve/estimator.h"
#include "models/train/base_offsets.h"
#include "models/train/booster.h"

namespace firstpick::models {
namespace {

// Few distinct values, so that many inputs equal a threshold; the ends of the range are among them.
std::vector<Features> RandomRows(size_t count, std::mt19937& random) {
  std::vector<Features> rows(count);
  for (Features& row : rows) {
    for (uint8_t& value : row) value = std::to_array<uint8_t>({0, 1, 2, 60, 127, 128, 129, 254, 255})[random() % 9];
  }
  return rows;
}

void ExpectEqualToXgboost(const Booster& booster, std::span<const TreeBlock> forest, std::span<const Features> rows) {
  for (const Features& row : rows) {
    const float portable = EvaluatePortably(forest, row);
    ASSERT_NEAR(portable, Unwrap(booster.Predict(row)), 1e-5);  // it adds in another order
    for (const ForestEvaluator evaluate : SupportedEvaluators()) ASSERT_EQ(evaluate(forest, row), portable);
  }
}

TEST(Forest, EqualsTheXgboostModelThatItWasMadeFrom) {
  std::mt19937 random(1);
  const std::vector<Features> rows = RandomRows(400, random);
  Booster booster = Unwrap(Booster::ForTraining(rows, {.least_child_weight = 3}));
  std::vector<float> gradients(rows.size());
  std::vector<float> hessians(rows.size(), 1);
  for (int tree = 0; tree < 40; ++tree) {  // a block and a part of one
    for (float& gradient : gradients) gradient = std::normal_distribution<float>()(random);
    ASSERT_EQ(ErrorOf(booster.Boost(gradients, hessians)), "no error");
  }
  const std::vector<TreeBlock> forest = Unwrap(booster.ToForest());
  ASSERT_EQ(forest.size(), 2);
  EXPECT_NE(EvaluatePortably(forest, rows[0]), EvaluatePortably(forest, rows[1]));
  ExpectEqualToXgboost(booster, forest, rows);
  std::vector<Features> unseen(500);
  for (Features& row : unseen) std::ranges::generate(row, [&] { return static_cast<uint8_t>(random()); });
  ExpectEqualToXgboost(booster, forest, unseen);
}

TEST(Forest, TheShippedOnesEqualXgboostOnTheSameTrees) {
  std::mt19937 random(2);
  const std::vector<Features> rows = RandomRows(100, random);
  for (const DeviceModel& model : Unwrap(BuiltInModels())) {
    const Forest& forest = std::ranges::max_element(model.solvers, {}, &SolverModel::measurements)->correction;
    ASSERT_FALSE(forest.blocks.empty());
    ExpectEqualToXgboost(Unwrap(Booster::FromForest(forest.blocks)), forest.blocks, rows);
  }
}

// A made-up GPU. Tiled wins where 32 divides the channels, else Plain. Lucky would win, but fails where 4 does not
// divide the width, and is then left out of the record.
class Training : public ::testing::Test {
 protected:
  static Database Measure(int records, double slowdown, unsigned seed, double tile_gain = 2) {
    std::mt19937 random(seed);
    std::string text;
    for (int i = 0; i < records; ++i) {
      const auto draw = [&](unsigned count) { return static_cast<int64_t>(1 + random() % count); };
      const Extent image = {1, 8 + draw(60), 8 + draw(60)};
      const Convolution p{.n = draw(32), .c = 16 * draw(32), .k = 8 * draw(64), .in = image, .out = image};
      const auto entry = [&](const char* solver, double factor) {
        const double noise = std::exp(std::normal_distribution(0.0, 0.05)(random));
        return absl::StrFormat("%s:%g,0,miopenConvolutionFwdAlgoDirect", solver,
                               slowdown * factor * noise * (0.01 + Flops(p) / 2e10));
      };
      text += FormatKey(p) + "=" + entry("Plain", 1);
      text += ";" + entry("Tiled", p.c % 32 == 0 ? 1 / tile_gain : tile_gain);
      text += image.w % 4 == 0 ? ";" + entry("Lucky", 0.4) + "\n" : "\n";
    }
    return FakeDatabase(Source::kUserDb, text);
  }

  absl::StatusOr<DeviceModel> TrainOn(const Database& data, std::vector<const DeviceModel*> bases = {}) const {
    return Train({.catalog = "miopen",
                  .version = {3, 5},
                  .sources = {{data.records.get(), layers_.rules.get(), layers_.device}},
                  .holdout = holdout_,
                  .bases = std::move(bases),
                  .omission_weight = omission_weight_,
                  .credit = ""});
  }

  Score ScoreOnUnseenLayers(const DeviceModel& model, const Database& data) const {
    Layers layers = FakeLayers(solvers_);
    layers.model =
        std::make_unique<Estimator>(std::array{&model}, layers.device, Release{"MIOpen", model.version}, *layers.rules);
    return ScoreRanker(RankEngine(std::move(layers), 0), *data.records, holdout_);
  }

  std::vector<FakeSolver> solvers_ = {{"Plain"}, {"Tiled"}, {"Lucky"}};
  Layers layers_ = FakeLayers(solvers_);
  Holdout holdout_{1, 4};
  float omission_weight_ = 1;
};

TEST_F(Training, LearnsOrderTimeAndOmissionsReproducibly) {
  const Database data = Measure(2400, 1, 1);
  const DeviceModel model = Unwrap(TrainOn(data));
  const Score score = ScoreOnUnseenLayers(model, data);
  EXPECT_LT(score.Regret(), 1.05);
  EXPECT_LT(score.Unlisted(), 0.4);
  EXPECT_LT(score.TimeError(), 0.1);
  EXPECT_NEAR(score.Coverage().value(), 0.8, 0.07);
  EXPECT_LT(model.Find("Plain")->measurements, 2000);  // the holdout stayed out
  EXPECT_TRUE(SerializeModels(std::array{model}) == SerializeModels(std::array{Unwrap(TrainOn(data))}));
}

TEST_F(Training, RecordedTimesAloneFlatterASolver) {
  omission_weight_ = 0;
  const Database data = Measure(1200, 1, 1);
  EXPECT_GT(ScoreOnUnseenLayers(Unwrap(TrainOn(data)), data).Unlisted(), 0.6);
}

TEST_F(Training, StartsFromABaseWithAFewRecords) {
  const DeviceModel base = Unwrap(TrainOn(Measure(1200, 1, 1)));
  const DeviceModel trained = Unwrap(TrainOn(Measure(200, 3, 2), {&base}));
  const Database slower = Measure(1200, 3, 3);
  EXPECT_GT(ScoreOnUnseenLayers(base, slower).TimeError(), 0.6);
  EXPECT_LT(ScoreOnUnseenLayers(trained, slower).TimeError(), 0.15);
}

TEST_F(Training, ASolverWithoutMeasurementsFollowsItsRuleFile) {
  const DeviceModel base = Unwrap(TrainOn(Measure(1200, 1, 1)));
  layers_ = FakeLayers({{"Plain"}, {"Tiled"}, {.name = "Lucky", .applies = false}});
  const DeviceModel trained = Unwrap(TrainOn(Measure(200, 3, 2), {&base}));
  const Description description = Describe(FakeProblem(), layers_.device);
  const auto log_time = [&](const DeviceModel& model) {
    return model.Find("Lucky")->Predict(description, EvaluatePortably).total();
  };
  EXPECT_NEAR(std::exp(log_time(trained) - log_time(base)), 3, 0.3);
}

TEST_F(Training, KeepsAsMuchOfTheBaseAsHolds) {
  const DeviceModel base = Unwrap(TrainOn(Measure(1200, 1, 1)));
  EXPECT_GT(Unwrap(TrainOn(Measure(200, 1, 2), {&base})).Find("Tiled")->inherited_share, 0.9);
  EXPECT_LT(Unwrap(TrainOn(Measure(200, 1, 2, 1), {&base})).Find("Tiled")->inherited_share, 0.3);
}

TEST(BaseOffsets, CarryToTheRuleFileInFullAndToOtherTypesInHalf) {
  std::vector<Solver> solvers(4);
  for (size_t i = 0; const char* const file : {"gemm.yaml", "gemm.yaml", "direct.yaml", "fft.yaml"}) {
    solvers[i].name = std::to_string(i);
    solvers[i++].rule_file = file;
  }
  std::vector<BaseError> errors(1000, {.solver = 0, .type_class = 2, .log_ratio = -1});
  errors.insert(errors.end(), 2000, {.solver = 2, .type_class = 2, .log_ratio = 0.2F});
  const std::vector<BaseOffsets> offsets = FitBaseOffsets(solvers, errors);
  EXPECT_NEAR(offsets[0].by_type[2], -1, 0.01);
  EXPECT_NEAR(offsets[1].by_type[2], -1, 0.01);
  EXPECT_NEAR(offsets[1].by_type[0], -0.5, 0.01);
  EXPECT_NEAR(offsets[3].by_type[2], 0.2, 0.01);  // a file with no measurements follows the device
  EXPECT_EQ(offsets[1].scaling_measurements, 1000);
  EXPECT_EQ(offsets[3].scaling_measurements, 0);
}

TEST_F(Training, RefusesDataWithoutPossibleTimes) {
  const Database zeros = FakeDatabase(Source::kUserDb, FakeRecord({"Plain:0,0"}) + FakeRecord({"Plain:1e-9,0"}, 2));
  EXPECT_THAT(ErrorOf(TrainOn(zeros)), ::testing::HasSubstr("too little to learn from"));
}

}  // namespace
}  // namespace firstpick::models

#include "workflows/learning/train_configs.h"

#include <algorithm>
#include <deque>

#include "engine/base/status.h"
#include "engine/db/perf_db.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "firstpick/config_predictor.h"
#include "models/configs/training.h"

namespace firstpick::workflows {
namespace {

// A configuration that won less often is never the likeliest.
constexpr int64_t kLeastWins = 3;
constexpr Version kVersionOfData{3, 5};

struct Record {
  Convolution problem;
  std::vector<PerfDb::Entry> entries;
  bool held_out = false;
};

struct File {
  std::string name;
  rules::Setting setting;
  configs::Target target;
  PerfDb db = {};
  std::vector<Record> records = {};
};

// Equal for all the problems of a layer, as far as a backward key tells it.
std::string BackwardShape(Convolution problem) {
  problem.n = 1;
  problem.x = problem.w = problem.y = {};
  problem.direction = Direction::kBackwardData;
  return PerfDbKey(problem);
}

class ConfigTraining {
 public:
  explicit ConfigTraining(std::shared_ptr<const rules::ConfigRules> rules) : rules_(std::move(rules)) {}

  absl::Status Read(const std::string& path, const DeviceTable& devices) {
    const std::optional<Device> device = DescribeDbFile(path, devices).device;
    const std::optional<configs::Target> target = device ? ConfigTargetOf(*device) : std::nullopt;
    if (!device || !target) return BadInput("%s is not named for a device that has predicted configurations", path);
    File& file =
        files_.emplace_back(File{std::string(BaseName(path)), rules_->SettingOf(*device, kVersionOfData, {}), *target});
    FP_RETURN_IF_ERROR(file.db.Add(path));
    std::map<std::string_view, std::vector<PerfDb::Entry>> by_key;
    file.db.ForEach([&](std::string_view key, const PerfDb::Entry& entry) {
      if (rules_->Describes(entry.solver)) by_key[key].push_back(entry);
    });
    for (auto& [key, entries] : by_key) {
      const absl::StatusOr<Convolution> problem = ParsePerfDbKey(key);
      if (problem.ok()) file.records.push_back({*problem, std::move(entries)});
    }
    std::ranges::stable_sort(file.records, {}, [](const Record& record) {
      return std::tuple(record.problem.direction, record.problem.x.type, record.problem.dims);
    });
    return absl::OkStatus();
  }

  // A strided backward key leaves the size of x open, so it follows the forward record that has its y.
  void HoldOut(const Holdout& holdout) {
    std::map<std::string, bool> of_forward;
    for (const bool forward : {true, false}) {
      for (File& file : files_) {
        for (Record& record : file.records) {
          if (forward != (record.problem.direction == Direction::kForward)) continue;
          const bool own = holdout.Contains(record.problem);
          const bool first = of_forward.try_emplace(BackwardShape(record.problem), own).first->second;
          record.held_out = forward ? own : first;
        }
      }
    }
  }

  absl::StatusOr<TrainedConfigs> Run(size_t epochs, const std::function<void(double)>& report) && {
    ListConfigs();
    if (known_.empty() || known_.size() > UINT16_MAX) {
      return BadInput("the files have %d configurations that won often enough; a model takes 1 to 65,535",
                      known_.size());
    }
    std::vector<configs::Example> examples;
    for (const File& file : files_) AddExamples(file, examples);
    trained_.bytes = configs::ConfigModel::Serialise(known_, configs::Train(examples, ListTraits(), epochs, report));
    FP_ASSIGN_OR_RETURN(const configs::ConfigModel model, configs::ConfigModel::Read(trained_.bytes));
    for (const File& file : files_) Score(file, ConfigPredictor(rules_, file.setting, model));
    return std::move(trained_);
  }

 private:
  using Identity = std::tuple<std::string_view, DataType, std::string_view>;  // solver, type and text

  void ListConfigs() {
    std::map<Identity, std::pair<int64_t, uint8_t>> wins;
    for (const File& file : files_) {
      for (const auto& [problem, entries, held_out] : file.records) {
        if (held_out) continue;
        for (const PerfDb::Entry& entry : entries) {
          auto& [count, seen_on] = wins[{entry.solver, problem.x.type, entry.config}];
          ++count;
          seen_on |= static_cast<uint8_t>(1 << file.target.architecture);
        }
      }
    }
    for (const auto& [identity, won] : wins) {
      const auto& [solver, type, text] = identity;
      if (won.first < kLeastWins || !rules_->Parse(solver, text)) continue;
      numbers_[identity] = static_cast<uint16_t>(known_.size());
      known_.push_back({solver, text, type, won.second});
    }
  }

  std::vector<configs::Traits> ListTraits() const {
    std::map<std::string, uint32_t> numbers;
    std::vector<configs::Traits> all;
    for (const configs::KnownConfig& known : known_) {
      const rules::ParsedConfig config = rules_->Parse(known.solver, known.text).value_or(rules::ParsedConfig());
      configs::Traits& traits = all.emplace_back();
      // Solvers of one direction and family share their traits, in 2D and 3D and for every type.
      const auto add = [&](const std::string& trait) {
        const std::string shared = std::string(known.text.substr(0, configs::HalfOf(known.solver) == 0 ? 3 : 22));
        traits.push_back(numbers.try_emplace(shared + trait, static_cast<uint32_t>(numbers.size())).first->second);
      };
      const auto of = [&](std::initializer_list<std::string_view> names) {
        std::string trait;
        for (const std::string_view name : names)
          absl::StrAppendFormat(&trait, " %s=%d", name, rules_->Field(config, name));
        return trait;
      };
      const std::string form = std::to_string(config.form);
      const std::string tile = of({"tile_m", "tile_n"});
      const std::string split = of({"split", "waves"});
      const std::string pipeline = of({"pipeline", "scheduler", "merges_taps", "passes_a", "merged"});
      const std::string vectors = of({"vector_a", "vector_b", "store", "a_depth"});
      const std::string filter = of({"filter", "gathers", "multihead", "padding"});
      std::string kernel = form + tile + pipeline + vectors + of({"tile_k", "wave_m", "block"});
      for (const rules::Value value : config.unnamed) absl::StrAppendFormat(&kernel, " %d", value);
      // MIOpen's own default, which it stores when nothing beats it, has no index.
      const std::string origin = rules_->Field(config, "index") == 0 ? " default" : " tuned";
      for (const std::string& trait : {of({"tile_m"}), of({"tile_n"}), tile + of({"tile_k"}), split, tile + split,
                                       form + pipeline, vectors, form + filter + origin, kernel,
                                       kernel + filter + origin + std::to_string(SizeOf(known.type)), kernel + split}) {
        add(trait);
      }
    }
    return all;
  }

  void AddExamples(const File& file, std::vector<configs::Example>& examples) {
    for (const auto& [problem, entries, held_out] : file.records) {
      if (held_out) continue;
      configs::Example example{problem, file.target, {}};
      for (const PerfDb::Entry& entry : entries) {
        const auto menu = menus_.try_emplace({&file, entry.solver, problem.x.type}, *rules_, file.setting, known_,
                                             entry.solver, problem.x.type);
        std::vector<configs::Choice> choices = menu.first->second.ChoicesFor(problem);
        const auto number = numbers_.find({entry.solver, problem.x.type, entry.config});
        if (number != numbers_.end() && std::ranges::count(choices, number->second, &configs::Choice::config) > 0) {
          example.lessons.push_back(
              {configs::HalfOf(entry.solver), menu.first->second.tilings(), std::move(choices), number->second});
          continue;
        }
        const std::optional<rules::ParsedConfig> config = rules_->Parse(entry.solver, entry.config);
        std::string_view cause = config ? rules_->FailedClause(*config, problem, file.setting) : "unknown spelling";
        if (cause.empty()) cause = number == numbers_.end() ? "rare" : "predict_if";
        ++trained_
              .passed_over[absl::StrFormat("%s %s", entry.config.substr(0, entry.config.find_first_of("<,")), cause)];
      }
      if (!example.lessons.empty()) examples.push_back(std::move(example));
    }
  }

  void Score(const File& file, const ConfigPredictor& predictor) {
    const auto tile_of = [&](std::string_view solver, std::string_view text) {
      const std::optional<rules::ParsedConfig> config = rules_->Parse(solver, text);
      return config ? std::optional(std::pair(rules_->Field(*config, "tile_m"), rules_->Field(*config, "tile_n")))
                    : std::nullopt;
    };
    for (const auto& [problem, entries, held_out] : file.records) {
      if (!held_out) continue;
      ConfigPredictor::Query query{problem};
      for (const PerfDb::Entry& entry : entries) {
        const std::string_view text = predictor.Predict(query, entry.solver);
        Agreement& agreement =
            trained_.held_out[file.name + (configs::HalfOf(entry.solver) == 0 ? " assembly" : " CK")];
        ++agreement.entries;
        if (text.empty()) continue;
        ++agreement.predicted;
        agreement.same_text += text == entry.config ? 1 : 0;
        agreement.same_tile += tile_of(entry.solver, text) == tile_of(entry.solver, entry.config) ? 1 : 0;
      }
    }
  }

  std::shared_ptr<const rules::ConfigRules> rules_;
  std::deque<File> files_;
  std::vector<configs::KnownConfig> known_;
  std::map<Identity, uint16_t> numbers_;  // into known_
  std::map<std::tuple<const File*, std::string_view, DataType>, ConfigMenu> menus_;
  TrainedConfigs trained_;
};

}  // namespace

absl::StatusOr<TrainedConfigs> TrainConfigs(std::span<const std::string> paths, std::optional<Holdout> holdout,
                                            size_t epochs, const std::function<void(double)>& report) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  FP_ASSIGN_OR_RETURN(auto rules, BuiltInConfigRules(devices));
  ConfigTraining training(std::move(rules));
  for (const std::string& path : paths) FP_RETURN_IF_ERROR(training.Read(path, devices));
  if (holdout) training.HoldOut(*holdout);
  return std::move(training).Run(epochs, report);
}

}  // namespace firstpick::workflows

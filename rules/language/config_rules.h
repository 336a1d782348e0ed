// How solvers spell their tuned configurations, and which of those suit a problem. rules/README.md has the format.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "engine/base/document.h"
#include "rules/language/compiler.h"
#include "rules/language/program.h"

namespace firstpick::rules {

struct ParsedConfig {
  uint32_t form = 0;           // which entry of `configurations` spells it
  std::vector<Value> fields;   // by ConfigRules::field_names(); 0 for one that it lacks
  std::vector<Value> unnamed;  // the numbers that no rule reads
  bool portable = false;       // one that is known on one architecture exists on the others
};

// Tells which of a list of configurations may be predicted. A condition that several have is tested once.
struct ConfigFilter {
  using Set = absl::InlinedVector<uint64_t, 8>;  // bit i % 64 of word i / 64 stands for configuration i

  Set Suiting(const Problem& problem, const Setting& setting) const;

  Program program;         // of the conditions
  std::vector<Set> users;  // of each condition
  Set all;
};

class ConfigRules {
 public:
  // A document without `configurations` lends its definitions.
  static absl::StatusOr<std::shared_ptr<const ConfigRules>> Compile(std::vector<Document> documents,
                                                                    std::span<const std::string> architectures);

  std::span<const std::string_view> field_names() const { return field_names_; }
  // 0 for a name that is none of them.
  Value Field(const ParsedConfig& config, std::string_view name) const;
  Setting SettingOf(const Device& device, Version version, const MiopenBuild& build) const;

  bool Describes(std::string_view solver) const;
  // Nothing if no spelling of that solver fits.
  std::optional<ParsedConfig> Parse(std::string_view solver, std::string_view text) const;
  // The first clause of `require` that fails, or an empty name.
  std::string_view FailedClause(const ParsedConfig& config, const Problem& problem, const Setting& setting) const;
  // By `require` and `predict_if`.
  ConfigFilter MakeFilter(std::span<const ParsedConfig> configs, const Setting& setting) const;

 private:
  class Reader;
  // Some text, and then a number or a word unless it is the last piece.
  struct Piece {
    std::string text;
    bool has_value = false;
    std::optional<size_t> field = std::nullopt;
    std::vector<std::string> words = {};
  };
  using Spelling = std::vector<Piece>;
  struct Form {
    std::vector<std::string> solvers;
    std::vector<Spelling> spellings;
    bool portable = false;
    std::vector<std::pair<std::string_view, NodeId>> required;
    std::vector<NodeId> predict_if;
  };

  static bool Match(const Spelling& spelling, std::string_view text, ParsedConfig& config);

  std::vector<Document> documents_;
  std::vector<std::string> architectures_;
  std::deque<std::string> names_;  // of fields and words
  std::vector<std::string_view> field_names_ = {"split", "split_log2"};
  Graph graph_;
  std::vector<Form> forms_;
};

}  // namespace firstpick::rules

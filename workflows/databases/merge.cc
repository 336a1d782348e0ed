#include "workflows/databases/merge.h"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "workflows/databases/perf_dbs.h"

namespace firstpick {
namespace {

using enum FindingKind;
using Standing = DbDocument::Standing;
using workflows::Notify;

std::vector<EntryText> JoinSolvers(std::span<const MendedLine> rivals, MergePolicy policy) {
  std::vector<EntryText> all;
  for (const MendedLine& rival : rivals) all.insert(all.end(), rival.entries.begin(), rival.entries.end());
  std::ranges::stable_sort(all, {}, [](const EntryText& entry) { return std::tie(entry.solver, entry.time_ms); });
  std::vector<EntryText> joined;
  for (auto first = all.begin(); first != all.end();) {
    const auto same = std::ranges::equal_range(first, all.end(), first->solver, {}, &EntryText::solver);
    const int64_t timed = std::ranges::count_if(same, [](const EntryText& entry) { return !entry.IsSkipped(); });
    EntryText& chosen = joined.emplace_back(first[policy == MergePolicy::kMedian ? (timed - 1) / 2 : 0]);
    chosen.workspace_bytes = std::ranges::max(same, {}, &EntryText::workspace_bytes).workspace_bytes;
    first = same.end();
  }
  std::ranges::stable_sort(joined, {}, &EntryText::time_ms);
  return joined;
}

MendedLine Resolve(std::span<const MendedLine> rivals, MergePolicy policy) {
  if (policy == MergePolicy::kLast) return rivals.back();
  // The record of a problem that firstpick does not know has bytes alone.
  if (rivals.size() == 1 || policy == MergePolicy::kFirst || rivals.front().entries.empty()) return rivals.front();
  std::vector<EntryText> joined = JoinSolvers(rivals, policy);
  const auto same = [](const EntryText& a, const EntryText& b) {
    return a.solver == b.solver && a.time_ms == b.time_ms && a.workspace_bytes == b.workspace_bytes;
  };
  for (const MendedLine& rival : rivals) {
    if (std::ranges::is_permutation(rival.entries, joined, same)) return rival;
  }
  return {rivals.front().problem, std::move(joined), {}};
}

struct Input {
  std::unique_ptr<const DbDocument> document;
  Checker checker;
  bool keeps_predictions = false;
  MendTally tally = {};
  std::map<FindingKind, int64_t> mended = {};
  int64_t first_mended_line = INT64_MAX;
};

class Merging {
 public:
  Merging(const MergeRequest& request, const Notify& notify) : request_(request), notify_(notify) {}

  absl::StatusOr<Merged> Run() && {
    FP_RETURN_IF_ERROR(OpenJudges());
    FP_ASSIGN_OR_RETURN(const LockedDb output, LockedDb::Acquire(request_.out));
    Rewriter rewriter(output, request_.out, request_.paths);
    for (const DbFile& name : files_.inputs) {
      // Of many nodes that add to one file, any may be the first.
      if (request_.paths.size() > 1 && IsSameFile(name.path, request_.out) && !PathExists(name.path)) continue;
      FP_RETURN_IF_ERROR(Load(name));
      inputs_.back().keeps_predictions = rewriter.KeepsPredictionsOf(*inputs_.back().document, notify_);
    }
    LinkRivals();
    for (const Link& link : links_) {
      if (link.is_first) rewriter.Add(Settle(link));
    }

    for (const Input& input : inputs_) {
      NoteMending(input);
      rewriter.Count(input.document->path(), input.tally);
    }
    FP_ASSIGN_OR_RETURN(merged_.written, std::move(rewriter).Finish(files_.WithDevice(measurements_.provenance)));
    merged_.policy = request_.policy;
    return std::move(merged_);
  }

 private:
  // A line of an input, in a chain of those with its key.
  struct Link {
    uint32_t input = 0;
    uint32_t line = 0;
    uint32_t next = 0;  // 0 ends the chain
    bool is_first = true;
  };

  // The output's, else the newest of the inputs'.
  const DbFile& VersionWitness() const {
    return files_.output.version ? files_.output : *std::ranges::max_element(files_.inputs, {}, &DbFile::version);
  }

  absl::Status OpenJudges() {
    FP_ASSIGN_OR_RETURN(files_, MergeFiles::Of(request_));
    Options options = request_.choices.options;
    options.use_model = false;
    const bool given = request_.choices.version_is_given;
    merged_.version = given ? options.miopen_version : VersionWitness().version;
    can_convert_ = merged_.version && (given || std::ranges::count(kMiopenVersions, *merged_.version) > 0);
    if (can_convert_ && !given) {
      options.miopen_version = *merged_.version;
      options.miopen_build.patch = VersionWitness().patch;
    }
    if (files_.device) options.device = files_.device->ExactName();
    FP_ASSIGN_OR_RETURN(judge_, Judge::Open({options, can_convert_}, notify_));
    // A conversion is from one version to another, so a catalogue that has none is not held to its rules.
    for (Standard& standard : judge_.standards) {
      if (!standard.catalogue.IsVersioned()) standard.ranker.reset();
    }
    judge_without_device_.standards = judge_.standards;
    for (Standard& standard : judge_without_device_.standards) standard.ranker.reset();
    return absl::OkStatus();
  }

  absl::Status Load(const DbFile& name) {
    FP_ASSIGN_OR_RETURN(std::unique_ptr<const DbDocument> document, DbDocument::Load(name.path));
    Measurements added = document->measurements();
    if (!request_.choices.options.device.empty() && !added.provenance.device.empty()) {
      added.provenance.device = files_.device->ExactName();
    }
    const absl::StatusOr<Measurements> all = Together(added, measurements_);
    if (!all.ok()) return WithContext(name.path, all.status());
    measurements_ = *all;

    // An impossible time must not win. Only a file that changes version is held to the rules.
    const bool convert = can_convert_ && (request_.choices.version_is_given || name.version != merged_.version);
    const FindingKinds faults = FindingKinds::Faults();
    const bool of_another_device = name.device && name.device->Name() != files_.device->Name();
    const Checker checker(*document, of_another_device ? judge_without_device_ : judge_,
                          convert ? faults : faults.Among({kMalformed, kDuplicate, kWrongAlgorithm, kImpossibleTime}));
    inputs_.push_back({std::move(document), checker});
    return absl::OkStatus();
  }

  void LinkRivals() {
    absl::flat_hash_map<std::string_view, uint32_t, ShortTextHash> last_of_key;
    size_t most = 0;
    for (const Input& input : inputs_) most = std::max(most, input.document->size());
    last_of_key.reserve(most);
    for (uint32_t input = 0; input < inputs_.size(); ++input) {
      const DbDocument& document = *inputs_[input].document;
      for (uint32_t line = 0; line < document.size(); ++line) {
        if (document[line].standing == Standing::kPrediction && !inputs_[input].keeps_predictions) continue;
        const auto place = static_cast<uint32_t>(links_.size());
        links_.push_back({input, line});
        if (!document[line].counts()) continue;
        const auto [last, added] = last_of_key.try_emplace(document[line].key, place);
        links_.back().is_first = added;
        if (!added) links_[std::exchange(last->second, place)].next = place;
      }
    }
  }

  MendedLine Settle(const Link& first) {
    std::vector<MendedLine> rivals;
    MendedLine prediction;
    for (const Link* link = &first; link != nullptr; link = link->next != 0 ? &links_[link->next] : nullptr) {
      Input& input = inputs_[link->input];
      for (const Finding& finding : input.checker.Check(link->line)) {
        if (!finding.is_sure) continue;
        ++input.mended[finding.kind];
        input.first_mended_line = std::min(input.first_mended_line, finding.line);
      }
      MendedLine line = input.checker.Mend(input.tally);
      if (line.empty()) continue;
      const bool predicted = (*input.document)[link->line].standing == Standing::kPrediction;
      (predicted ? prediction : rivals.emplace_back()) = std::move(line);
    }
    merged_.shared += rivals.size() > 1 ? 1 : 0;
    return rivals.empty() ? prediction : Resolve(rivals, request_.policy);
  }

  void NoteMending(const Input& input) const {
    std::vector<std::string> counts;
    counts.reserve(input.mended.size());
    for (const auto& [kind, count] : input.mended)
      counts.push_back(absl::StrFormat("%s %s", GroupDigits(count), NameOf(kind)));
    if (counts.empty()) return;
    notify_(absl::StrFormat("%s: mended or left out %s (first: line %d)", input.document->path(), Join(counts, ", "),
                            input.first_mended_line));
  }

  const MergeRequest& request_;
  const Notify& notify_;
  MergeFiles files_;
  bool can_convert_ = false;
  Judge judge_;
  Judge judge_without_device_;
  std::deque<Input> inputs_;
  std::deque<Link> links_;
  Measurements measurements_;
  Merged merged_;
};

}  // namespace

absl::StatusOr<Merged> MergeDatabases(const MergeRequest& request, const Notify& notify) {
  return std::ranges::any_of(request.paths, IsPerfDb) ? MergePerfDbs(request, notify) : Merging(request, notify).Run();
}

}  // namespace firstpick

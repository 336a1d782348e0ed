#include "workflows/databases/audit.h"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "engine/base/parallel.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

using enum FindingKind;

constexpr double kSlowWinnerRatio = 3;
constexpr size_t kRejectionsExplained = 1000;
constexpr size_t kLinesAtOnce = 1024;

// The same for a finding in two versions of a file, whatever its line.
size_t IdentityOf(const Finding& finding) {
  return std::hash<std::string>()(absl::StrFormat("%s %s %s", NameOf(finding.kind),
                                                  finding.key.empty() ? finding.message : finding.key, finding.solver));
}

}  // namespace

AuditReport::AuditReport(const AuditSubject& subject, const AuditReport* baseline)
    : subject_(subject), checker_(*subject.document, subject.judge, subject.kinds) {
  std::vector<Neighbours::Member> members(subject.kinds.Has(kSlowWinner) ? subject.document->size() : 0);
  CheckLines(members);
  neighbours_.emplace(std::move(members));
  for (uint32_t index = 0; index < neighbours_->size(); ++index) {
    if (const std::optional<Finding> slow = SlowWinner(index)) flags_.push_back({slow->loss_ms, index, 0, kSlowWinner});
  }
  if (baseline != nullptr) LeaveOut(*baseline);
  // The order is total, so the threads change no result.
  std::ranges::sort(flags_, {}, [](const Flag& f) { return std::tuple(-f.loss_ms, f.index, f.ordinal, f.kind); });
  Count();
}

void AuditReport::CheckLines(std::vector<Neighbours::Member>& members) {
  const size_t count = subject_.document->size();
  std::mutex flags_mutex;
  ForEachInParallel((count + kLinesAtOnce - 1) / kLinesAtOnce, [&](size_t part) {
    Checker checker(*subject_.document, subject_.judge, subject_.kinds);
    std::vector<Flag> flags;
    const size_t begin = part * kLinesAtOnce;
    for (auto index = static_cast<uint32_t>(begin); index < std::min(begin + kLinesAtOnce, count); ++index) {
      uint16_t ordinal = 0;
      for (const Finding& finding : checker.Check(index))
        flags.push_back({finding.loss_ms, index, ordinal++, finding.kind});
      if (members.empty() || checker.winner() == nullptr) continue;
      members[index] = Neighbours::MemberOf(*checker.problem(), checker.winner()->time_ms);
    }
    const std::lock_guard lock(flags_mutex);
    flags_.insert(flags_.end(), flags.begin(), flags.end());
  });
}

std::optional<Finding> AuditReport::SlowWinner(size_t index) const {
  const std::optional<Neighbours::Bound> bound = neighbours_->BoundOf(index);
  const double time_ms = neighbours_->TimeOf(index);
  if (!bound || time_ms < kSlowWinnerRatio * bound->time_ms || time_ms - bound->time_ms < kLeastDoubtMs) return {};
  const DbDocument& document = *subject_.document;
  checker_.Check(index);
  return Finding{
      kSlowWinner,
      document[index].number,
      document[index].key,
      checker_.winner()->solver,
      absl::StrFormat("it takes %s, and %s would suggest %s at most (see line %d)", FormatMilliseconds(time_ms),
                      Counted(static_cast<int64_t>(bound->neighbours), "neighbour", "neighbours"),
                      FormatMilliseconds(bound->time_ms), document[bound->neighbour].number),
      time_ms - bound->time_ms};
}

void AuditReport::LeaveOut(const AuditReport& baseline) {
  std::vector<size_t> known(baseline.size());
  for (size_t rank = 0; rank < known.size(); ++rank) known[rank] = IdentityOf(baseline[rank]);
  std::ranges::sort(known);
  size_t kept = 0;
  for (size_t rank = 0; rank < size(); ++rank) {
    if (!std::ranges::binary_search(known, IdentityOf((*this)[rank]))) flags_[kept++] = flags_[rank];
  }
  in_baseline_ = size() - kept;
  flags_.resize(kept);
}

void AuditReport::Count() {
  const DbDocument& document = *subject_.document;
  doubted_.resize(document.size());
  std::vector<uint16_t> kinds_of_line(document.size());
  static_assert(kFindingKindNames.size() <= 16);
  size_t rejections = 0;
  for (Flag& flag : flags_) {
    flag.explained = flag.kind == kRejected && ++rejections <= kRejectionsExplained;
    if (flag.kind != kDuplicate) doubted_[flag.index] = true;
    uint16_t& kinds = kinds_of_line[flag.index];
    if (kinds == 0 && document[flag.index].counts()) ++flagged_records_;
    const auto bit = static_cast<uint16_t>(1U << static_cast<unsigned>(flag.kind));
    Total& total = totals_[flag.kind];
    ++total.findings;
    // A record's findings of one kind are alternatives, and the costliest comes first.
    if ((kinds & bit) == 0) total.loss_ms += flag.loss_ms;
    kinds |= bit;
  }
}

Finding AuditReport::operator[](size_t rank) const {
  const Flag& flag = flags_[rank];
  if (flag.kind == kSlowWinner) return *SlowWinner(flag.index);
  Finding finding = checker_.Check(flag.index)[flag.ordinal];
  if (flag.explained) checker_.Explain(finding);
  return finding;
}

std::vector<std::string_view> AuditReport::KeysToRetune() const {
  std::vector<bool> seen(doubted_.size());
  std::vector<std::string_view> keys;
  for (const Flag& flag : flags_) {
    const DbDocument::StoredLine& line = (*subject_.document)[flag.index];
    if (flag.kind == kDuplicate || seen[flag.index] || line.yields_to != 0) continue;
    seen[flag.index] = true;
    keys.push_back(line.key);
  }
  return keys;
}

absl::StatusOr<AuditReport> Audit(const AuditSubject& subject, AuditRequest request, const std::string& baseline,
                                  const workflows::Notify& notify) {
  if (baseline.empty()) return AuditReport(subject);
  request.path = baseline;
  request.choices.options = subject.options;
  request.perf_dbs = subject.perf_db_paths;
  request.use_perf_dbs = !request.perf_dbs.empty();
  request.choices.version_is_given = true;
  FP_ASSIGN_OR_RETURN(const AuditSubject earlier, AuditSubject::Open(request, notify));
  const AuditReport known(earlier);
  return AuditReport(subject, &known);
}

std::string DriverCommandOf(std::string_view key) {
  const absl::StatusOr<Problem> problem = ParseKey(key);
  const absl::StatusOr<std::string> command = problem.ok() ? FormatDriverCommand(*problem) : problem.status();
  return command.ok() ? "MIOpenDriver " + *command : "";
}

}  // namespace firstpick

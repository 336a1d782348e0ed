// Checks a find-db against the catalogues, the rules, the model, its own other records and its perf-db.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/databases/checker.h"
#include "workflows/databases/neighbours.h"

namespace firstpick {

struct AuditRequest {
  std::string path;
  workflows::Choices choices = {};
  FindingKinds kinds = FindingKinds::All();
  std::vector<std::string> perf_dbs = {};  // if empty, those named like the file
  bool use_perf_dbs = true;
};

// A file with what it is held against.
struct AuditSubject {
  // The device and the version are the chosen ones, else the file's; else the GPU present, and the version whose rules
  // fit best.
  static absl::StatusOr<AuditSubject> Open(const AuditRequest& request, const workflows::Notify& notify);
  // As Open, but what is doubtful of the device or the version is left out, since findings will cost entries.
  static absl::StatusOr<AuditSubject> OpenForChange(const AuditRequest& request, const workflows::Notify& notify);

  std::unique_ptr<const DbDocument> document;
  Judge judge;
  FindingKinds kinds;
  std::string device;  // empty if no rules apply
  Options options;     // with which the rules were opened
  std::vector<std::string> perf_db_paths;
};

// The findings of a file, the greatest loss first and then by line. It keeps a few bytes for each, and makes the rest
// anew when asked, so only one thread may use it at a time.
class AuditReport {
 public:
  struct Total {
    int64_t findings = 0;
    double loss_ms = 0;
  };

  // `subject` must outlive the report. Findings that `baseline` has too are left out.
  explicit AuditReport(const AuditSubject& subject, const AuditReport* baseline = nullptr);

  size_t size() const { return flags_.size(); }
  Finding operator[](size_t rank) const;

  // Whether a line of the document has a finding other than a duplicate, which casts no doubt on the first.
  bool IsDoubted(size_t index) const { return doubted_[index]; }
  // The keys of such lines, the costliest first.
  std::vector<std::string_view> KeysToRetune() const;

  const AuditSubject& subject() const { return subject_; }
  const std::map<FindingKind, Total>& totals() const { return totals_; }
  int64_t flagged_records() const { return flagged_records_; }
  // The findings that were left out; nothing without a baseline.
  std::optional<int64_t> in_baseline() const { return in_baseline_; }

 private:
  struct Flag {
    double loss_ms = 0;
    uint32_t index = 0;    // of the line
    uint16_t ordinal = 0;  // among the line's findings
    FindingKind kind = FindingKind::kMalformed;
    bool explained = false;
  };

  void CheckLines(std::vector<Neighbours::Member>& members);
  std::optional<Finding> SlowWinner(size_t index) const;
  void LeaveOut(const AuditReport& baseline);
  void Count();

  const AuditSubject& subject_;
  mutable Checker checker_;
  std::optional<Neighbours> neighbours_;
  std::deque<Flag> flags_;
  std::vector<bool> doubted_;
  std::map<FindingKind, Total> totals_;
  int64_t flagged_records_ = 0;
  std::optional<int64_t> in_baseline_;
};

// The report of a subject that `request` has opened. Unless `baseline` is empty, that file is audited in the same way,
// and its findings are left out.
absl::StatusOr<AuditReport> Audit(const AuditSubject& subject, AuditRequest request, const std::string& baseline,
                                  const workflows::Notify& notify);

// "MIOpenDriver conv ..."; empty for a key that no command produces.
std::string DriverCommandOf(std::string_view key);

}  // namespace firstpick

// Finds out what a file is to be held against.

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "firstpick/catalogues.h"
#include "firstpick/discovery.h"
#include "workflows/databases/audit.h"
#include "workflows/measured_file.h"

namespace firstpick {
namespace {

using enum FindingKind;
using workflows::Notify;

constexpr size_t kSampleLines = 4000;
// The rules admit over 99% of the entries of AMD's files.
constexpr int64_t kSuspectOneIn = 10;

struct Sample {
  int64_t entries = 0;
  int64_t findings = 0;
};

Sample SampleOf(const DbDocument& document, const Judge& judge, FindingKinds kinds) {
  Checker checker(document, judge, kinds);
  Sample sample;
  for (size_t i = 0; i < document.size(); i += 1 + document.size() / kSampleLines) {
    sample.findings += std::ssize(checker.Check(i));
    sample.entries += std::ranges::count(document[i].bytes, ';') + 1;
  }
  return sample;
}

absl::Status AddPerfDbs(const AuditRequest& request, AuditSubject& subject, const Notify& notify) {
  const auto is_wanted = [&](FindingKind kind) { return subject.kinds.Has(kind); };
  if (!request.use_perf_dbs ||
      std::ranges::none_of(std::array{kMissingTuning, kInvalidConfig, kUnknownConfig}, is_wanted)) {
    return absl::OkStatus();
  }
  const std::vector<std::string> folders =
      request.choices.options.environment.value_or(Environment()).SystemDbFolders();
  const auto system = std::ranges::find_if(folders, IsFolder);
  const bool named = !request.perf_dbs.empty();
  PerfDb perf_db;
  for (const std::string& path :
       named ? request.perf_dbs : PerfDbsOf(request.path, system != folders.end() ? *system : "")) {
    absl::Status added = perf_db.Add(path);
    if (!added.ok() && named) return added;
    added.ok() ? subject.perf_db_paths.push_back(path) : notify(MessageOf(added));
  }
  for (const std::string& note : perf_db.notes()) notify(note);
  if (subject.perf_db_paths.empty()) return absl::OkStatus();
  subject.judge.perf_db = std::move(perf_db);
  if (const std::optional<Ranker>& ranker = subject.judge.standards.front().ranker) {
    FP_ASSIGN_OR_RETURN(subject.judge.configs, ConfigJudge::Create(*ranker));
  }
  return absl::OkStatus();
}

class Opener {
 public:
  Opener(const AuditRequest& request, const Notify& notify)
      : request_(request), notify_(notify), choices_(request.choices) {}

  absl::StatusOr<AuditSubject> Open(bool for_change) && {
    FP_ASSIGN_OR_RETURN(subject_.document, DbDocument::Load(request_.path));
    subject_.kinds = request_.kinds;
    FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
    const DbFile file = DescribeDbFile(request_.path, devices);
    TakeVersionOf(file, for_change);

    const std::string& chosen = choices_.options.device;
    if (for_change && chosen.empty() && !file.device) {
      FP_RETURN_IF_ERROR(LeaveRulesOut("no device in its name and no --device"));
    } else {
      FP_RETURN_IF_ERROR(ApplyRules(devices));
      const std::string doubt = chosen.empty() || file.device ? "" : DoubtOfDevice();
      if (!doubt.empty() && !for_change) notify_(request_.path + ": " + doubt);
      if (!doubt.empty() && for_change) FP_RETURN_IF_ERROR(LeaveRulesOut(doubt));
    }
    FP_RETURN_IF_ERROR(AddPerfDbs(request_, subject_, notify_));
    return std::move(subject_);
  }

 private:
  const DbDocument& document() const { return *subject_.document; }

  void TakeVersionOf(const DbFile& file, bool for_change) {
    if (choices_.version_is_given || !file.version) return;
    choices_.version_is_given = true;
    Options& options = choices_.options;
    options.miopen_version = std::clamp(*file.version, kMiopenVersions.front(), kMiopenVersions.back());
    if (options.miopen_version == *file.version) {
      options.miopen_build.patch = file.patch;
      return;
    }
    notify_(absl::StrFormat("%s: MIOpen %s is %s than the rules; %s", request_.path, FormatVersion(*file.version),
                            *file.version < options.miopen_version ? "older" : "newer",
                            for_change ? "only damage, duplicates and impossible times are mended"
                                       : "using those of " + FormatVersion(options.miopen_version)));
    if (for_change) subject_.kinds = subject_.kinds.Among({kMalformed, kDuplicate, kImpossibleTime});
  }

  absl::Status ApplyRules(const DeviceTable& devices) {
    const Provenance& provenance = document().measurements().provenance;
    workflows::Choices choices = choices_;
    // No version is to be guessed for a file that has no record of the library.
    const std::string& own = provenance.catalogue(Operation::kConvolution);
    if (own == DefaultCatalogue(Operation::kConvolution, Vendor::kAny).name) choices.version_is_given = true;
    const auto fit = [&](const Ranker& ranker) {
      return -SampleOf(document(), Judge{{Standard::Of(ranker)}}, FindingKinds::Faults()).findings;
    };
    FP_ASSIGN_OR_RETURN(Options options, OptionsForFile(request_.path, choices, fit, notify_));
    FP_ASSIGN_OR_RETURN(const Device device, ResolveDevice(options, devices));
    options.device = device.ExactName();
    options.use_model = options.use_model && subject_.kinds.Has(kOmittedSolver);
    FP_ASSIGN_OR_RETURN(subject_.judge, Judge::Open({options, true, provenance}, notify_));
    subject_.device = device.Name();
    options.miopen_version = std::min(options.miopen_version, kMiopenVersions.back());
    subject_.options = std::move(options);
    return absl::OkStatus();
  }

  absl::StatusOr<Judge> JudgeWithoutDevice() const {
    Options options = choices_.options;
    options.device.clear();
    return Judge::Open({options, choices_.version_is_given, document().measurements().provenance}, notify_);
  }

  absl::Status LeaveRulesOut(std::string_view why) {
    notify_(absl::StrFormat("%s: %s, so the rules are not applied", request_.path, why));
    FP_ASSIGN_OR_RETURN(subject_.judge, JudgeWithoutDevice());
    subject_.device.clear();
    return absl::OkStatus();
  }

  // Why a file that names no device seems not to be of the chosen one; empty if it does.
  std::string DoubtOfDevice() const {
    const FindingKinds kinds = subject_.kinds.Among({kRejected, kImpossibleTime});
    const Sample sample = SampleOf(document(), subject_.judge, kinds);
    const int64_t misfits = sample.findings - SampleOf(document(), Judge(), kinds).findings;
    const bool many =
        2 * misfits > sample.entries || (misfits >= kSuspectOneIn && kSuspectOneIn * misfits > sample.entries);
    if (!many) return "";
    return absl::StrFormat("it seems to be of another device, since %s of %s entries do not fit %s",
                           GroupDigits(misfits), GroupDigits(sample.entries), subject_.device);
  }

  const AuditRequest& request_;
  const Notify& notify_;
  workflows::Choices choices_;
  AuditSubject subject_;
};

}  // namespace

absl::StatusOr<AuditSubject> AuditSubject::Open(const AuditRequest& request, const Notify& notify) {
  return Opener(request, notify).Open(/*for_change=*/false);
}

absl::StatusOr<AuditSubject> AuditSubject::OpenForChange(const AuditRequest& request, const Notify& notify) {
  return Opener(request, notify).Open(/*for_change=*/true);
}

}  // namespace firstpick

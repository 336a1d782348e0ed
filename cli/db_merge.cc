#include "engine/db/db_merge.h"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "cli/db_support.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/json.h"
#include "engine/miopen/db_files.h"
#include "workflows/databases/repair.h"

namespace firstpick::cli {
namespace {

struct MergeFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  std::string out;
  std::string policy = "fastest";
};

// `names` are the inputs' and then the output's.
absl::StatusOr<std::string> CommonDevice(std::span<const DbFile> names) {
  const DbFile* first = nullptr;
  for (const DbFile& name : names) {
    if (!name.device) continue;
    if (first == nullptr) first = &name;
    if (first->device->Name() == name.device->Name()) continue;
    return BadInput("%s is named for %s and %s for %s; if they belong together, say for which with --device",
                    first->path, first->device->Name(), name.path, name.device->Name());
  }
  return first != nullptr ? first->device->Name() : "";
}

// The output's, else the newest of the inputs'.
std::optional<Version> NamedVersion(std::span<const DbFile> names) {
  return names.back().version ? names.back().version : std::ranges::max(names, {}, &DbFile::version).version;
}

absl::StatusOr<Auditing> OpenTarget(const MergeFlags& flags, std::span<const DbFile> names) {
  FP_ASSIGN_OR_RETURN(Options options, flags.shared.ToOptions());
  const std::optional<Version> version =
      flags.shared.miopen_version.empty() ? NamedVersion(names) : options.miopen_version;
  if (options.device.empty()) {
    FP_ASSIGN_OR_RETURN(options.device, CommonDevice(names));
  }
  if (options.device.empty()) return CatalogueAlone(flags.shared, version);
  options.miopen_version = version.value_or(options.miopen_version);
  options.environment = std::nullopt;
  options.use_model = false;
  Auditing target;
  FP_ASSIGN_OR_RETURN(target.ranker, workflows::OpenRanker(options, PrintNote));
  if (version) target.version = target.ranker->miopen_version();
  return target;
}

// An impossible time must not win. Only a file that changes version is held to the rules.
void Prepare(DbDocument& document, const Auditing& target, bool convert) {
  FindingKinds kinds = convert ? FindingKinds::Faults() : FindingKinds();
  for (const FindingKind kind :
       {FindingKind::kMalformed, FindingKind::kDuplicate, FindingKind::kWrongAlgorithm, FindingKind::kImpossibleTime}) {
    kinds.Set(kind, true);
  }
  AuditBasis basis = target.Basis(kinds);
  basis.rejections_explained = 0;
  const std::vector<Finding> findings = Audit(document, basis);
  MendFaults(findings, document);

  std::vector<std::string> counts;
  for (size_t kind = 0; kind < kFindingKindNames.size(); ++kind) {
    const int64_t count = std::ranges::count(findings, static_cast<FindingKind>(kind), &Finding::kind);
    if (count > 0) counts.push_back(absl::StrFormat("%s %s", GroupDigits(count), kFindingKindNames[kind]));
  }
  if (counts.empty()) return;
  PrintNote(absl::StrFormat("%s: mended or left out %s (first: line %d)", document.path, Join(counts, ", "),
                            std::ranges::min(findings, {}, &Finding::line).line));
}

absl::StatusOr<Exit> Merge(const MergeFlags& flags) {
  const std::optional<MergePolicy> policy = ParseEnum<MergePolicy>(kMergePolicyNames, flags.policy);
  if (!policy) return BadInput("--policy: %s is not fastest, median, first or last", Quoted(flags.policy));
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  std::vector<DbFile> names;
  names.reserve(flags.files.size() + 1);
  for (const std::string& path : flags.files) names.push_back(DescribeDbFile(path, devices));
  names.push_back(DescribeDbFile(flags.out, devices));
  FP_ASSIGN_OR_RETURN(const Auditing target, OpenTarget(flags, names));

  FP_ASSIGN_OR_RETURN(const LockedDb output, LockOutput(flags.out));
  std::vector<DbDocument> documents;
  for (const DbFile& name : std::span(names).first(flags.files.size())) {
    // Of many nodes that add to one file, any may be the first.
    std::error_code ignored;
    if (flags.files.size() > 1 && IsSameFile(name.path, flags.out) && !std::filesystem::exists(name.path, ignored)) {
      continue;
    }
    FP_ASSIGN_OR_RETURN(DbDocument document, DbDocument::Load(name.path));
    const bool convert =
        target.version && (!flags.shared.miopen_version.empty() || name.version != NamedVersion(names));
    Prepare(documents.emplace_back(std::move(document)), target, convert);
  }
  MergedRecords merged = MergeRecords(documents, *policy);
  for (const DbDocument& document : documents) CarryPredictions(document, flags.out, merged.records);
  FP_ASSIGN_OR_RETURN(const int64_t written, WriteRecords(output, merged.records));

  const auto version = target.version ? std::optional(FormatVersion(*target.version)) : std::nullopt;
  std::string out;
  if (flags.shared.json) {
    JsonWriter json(out);
    json.Object([&] {
      json.Field("file", flags.out);
      json.Field("records", written);
      json.Field("shared", merged.shared);
      json.Field("policy", flags.policy);
      json.Field("miopen_version", version);
    });
  } else {
    out = absl::StrFormat("Wrote %s to %s%s. %s in several files, settled by the policy '%s'.\n",
                          Counted(written, "record", "records"), flags.out, version ? ", for MIOpen " + *version : "",
                          Counted(merged.shared, "problem was", "problems were"), flags.policy);
  }
  Print(out);
  return Exit::kFine;
}

}  // namespace

Command DbMergeCommand() {
  const auto flags = std::make_shared<MergeFlags>();
  Command command{
      .name = "merge",
      .summary = "Join find-dbs, from many nodes or from several MIOpen versions.",
      .details =
          "Policies, for a problem that several files have:\n"
          "  fastest  every solver, with its least time\n"
          "  median   every solver, with its median time\n"
          "  first    the first file's whole record\n"
          "  last     the last file's whole record\n\n"
          "The result is for --miopen-version, else the version in the output's name, else the newest in the inputs'.\n"
          "Files of another version are converted: solvers are renamed or dropped, and workspace is computed anew.",
      .flags = {{"FILE", "", "Find-dbs, plain or .bz2.", &flags->files, true},
                {"--out", "FILE", "The result. To add to it, name it as an input too.", &flags->out, true},
                {"--policy", "NAME", "fastest, median, first or last. Default: fastest.", &flags->policy}},
      .run = [flags] { return Merge(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli

#include "workflows/learning/machine_databases.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/side_file.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "engine/select/store.h"
#include "firstpick/catalogues.h"
#include "firstpick/discovery.h"
#include "firstpick/firstpick.h"

namespace firstpick::workflows {
namespace {

// `pattern` follows `folder`, whose own characters are no wildcards.
void AddMatches(std::string_view folder, std::string_view pattern, std::vector<std::string>& matches) {
  std::string whole;
  for (const char c : folder) whole += c == '/' ? std::string("/") : std::string{'\\', c};
  glob_t found{};
  if (glob(whole.append(pattern).c_str(), GLOB_BRACE | GLOB_ONLYDIR, nullptr, &found) == 0) {
    for (const char* const path : std::span(found.gl_pathv, found.gl_pathc)) matches.emplace_back(path);
  }
  globfree(&found);
}

std::vector<std::string> SystemFolders(const Environment& environment) {
  if (!environment.Text("MIOPEN_SYSTEM_DB_PATH").empty()) return environment.SystemDbFolders();
  constexpr std::string_view kInPython = "/lib/python3*/{site,dist}-packages/{torch,_rocm_sdk_*}/share/miopen/db";
  std::vector<std::string> folders;
  for (std::string_view path = environment.Text("PATH"); !path.empty();) {
    const std::string_view folder = TakeUntil(path, ':');
    if (folder.ends_with("/bin")) AddMatches(folder.substr(0, folder.size() - 4), kInPython, folders);
  }
  if (const std::string_view home = environment.Text("HOME"); !home.empty()) {
    AddMatches(std::string(home) + "/.local", kInPython, folders);
  }
  for (std::string& folder : environment.SystemDbFolders()) folders.push_back(std::move(folder));
  AddMatches("/opt", "/rocm-*/share/miopen/db", folders);
  return folders;
}

std::vector<DbFile> FilesIn(const std::string& folder, Source source, const DeviceTable& devices, const Device& device,
                            Version version) {
  std::vector<DbFile> files =
      ChooseDbFiles(ListDbFiles(folder, devices).value_or(std::vector<DbFile>()), device, version);
  std::erase_if(files, [&](const DbFile& file) { return file.source != source; });
  std::ranges::reverse(files);  // training takes the oldest first
  return files;
}

std::vector<std::string> UserFolders(const Environment& environment) {
  std::vector<std::string> folders = environment.UserDbFolders();
  if (const std::string cache = environment.CacheFolder(); !cache.empty()) folders.push_back(cache + "/measured");
  std::erase_if(folders, [](const std::string& folder) { return !IsFolder(folder); });
  return folders;
}

// The files that are named as MIOpen names them.
std::vector<DbFile> MiopenFiles(const Environment& environment, const DeviceTable& devices, const Device& device,
                                Version version) {
  std::vector<DbFile> found;
  for (const std::string& folder : SystemFolders(environment)) {
    if (found.empty()) found = FilesIn(folder, Source::kSystemDb, devices, device, version);
  }
  for (const std::string& folder : UserFolders(environment)) {
    for (DbFile& file : FilesIn(folder, Source::kUserDb, devices, device, version)) found.push_back(std::move(file));
  }
  return found;
}

// `exec` keeps its answers there too, which teach nothing.
bool HoldsTimes(const std::string& folder) {
  const select::Store store({folder});
  const auto is_timed = [](const auto& candidate) { return candidate.second.TimeMs().has_value(); };
  return std::ranges::any_of(store.Tasks(), [&](const select::Task& task) {
    return std::ranges::any_of(store.HistoryOf(task).candidates, is_timed);
  });
}

std::string TunedList(const Environment& environment) {
  const std::string cache = environment.CacheFolder();
  return cache.empty() ? "" : cache + "/tuned-files.txt";
}

std::vector<std::string> TunedPaths(const Environment& environment) {
  std::vector<std::string> paths;
  std::ifstream list(TunedList(environment));
  for (std::string path; std::getline(list, path);) paths.push_back(path);
  return paths;
}

}  // namespace

absl::StatusOr<MachineDatabases> FindMachineDatabases(const Options& options) {
  const Environment environment = options.environment.value_or(Environment());
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  std::vector<DbFile> tuned;
  for (const std::string& path : TunedPaths(environment)) {
    if (DbFile file = DescribeDbFile(path, devices); PathExists(path) && file.device) tuned.push_back(std::move(file));
  }
  absl::StatusOr<Device> device = ResolveDevice(options, devices);
  if (!device.ok() && options.device.empty()) device = ResolveDevice({.databases = UserFolders(environment)}, devices);
  if (!device.ok() && options.device.empty() && !tuned.empty()) device = *tuned.back().device;
  FP_RETURN_IF_ERROR(device.status());

  const std::string name =
      options.catalog.empty() ? DefaultCatalogue(Operation::kConvolution, device->vendor).name : options.catalog;
  const std::vector<CatalogueInfo> built_in = BuiltInCatalogues();
  const auto catalogue = std::ranges::find(built_in, name, &CatalogueInfo::name);
  MachineDatabases found{*device, catalogue != built_in.end() ? catalogue->model : name, {}};
  if (catalogue != built_in.end() && catalogue->has_miopen_files) {
    for (const DbFile& file : MiopenFiles(environment, devices, *device, options.miopen_version)) {
      found.paths.push_back(file.path);
    }
    const std::string store = absl::StrFormat("%s/miopen/%s", environment.CacheFolder(), DatabaseBaseName(*device));
    if (!environment.CacheFolder().empty() && HoldsTimes(store)) found.store = store;
  }
  for (const DbFile& file : tuned) {
    const auto is_it = [&](const std::string& path) { return IsSameFile(path, file.path); };
    const std::string& of_convolutions = file.provenance.catalogue(Operation::kConvolution);
    const std::string& measured =
        of_convolutions.empty() ? file.provenance.catalogue(Operation::kGemm) : of_convolutions;
    if (file.device->architecture == device->architecture && measured == name &&
        std::ranges::none_of(found.paths, is_it)) {
      found.paths.push_back(file.path);
    }
  }
  return found;
}

absl::StatusOr<std::string> ExportStore(const MachineDatabases& machine, const Environment& environment) {
  const select::Store store({machine.store});
  const auto version_of = [](const select::Task& task) {
    return ParseVersion(task.build.substr(0, task.build.find('-'))).value_or(Version());
  };
  Version newest;
  for (const select::Task& task : store.Tasks()) newest = std::max(newest, version_of(task));
  FP_ASSIGN_OR_RETURN(
      const Ranker ranker,
      Ranker::Create(
          {.device = machine.device.ExactName(), .catalog = "miopen", .use_databases = false, .use_model = false}));
  const std::span<const Solver> solvers = ranker.engine(Operation::kConvolution).solvers();
  std::map<std::string, std::string> record_of_key;
  for (const select::Task& task : store.Tasks()) {
    const absl::StatusOr<Problem> problem = ParseKey(task.kernel);
    std::vector<Solution> timed;
    for (const auto& [label, experience] : store.HistoryOf(task).candidates) {
      const std::optional<uint32_t> solver = FindSolver(solvers, label);
      const std::optional<double> ms = experience.TimeMs();
      if (solver && ms) timed.push_back({&solvers[*solver], *ms});
    }
    if (problem.ok() && version_of(task) == newest && !timed.empty())
      AppendRecord(record_of_key[task.kernel] = "", *problem, timed);
  }
  std::string records;
  for (const auto& [key, record] : record_of_key) records += record;
  const std::string path = absl::StrFormat("%s/calibration/%s.HIP.%d_%d_0_exec.ufdb.txt", environment.CacheFolder(),
                                           DatabaseBaseName(machine.device), newest.major_number, newest.minor_number);
  std::error_code ignored;  // the write names the cause
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  SideFile side_file;
  side_file.provenance = {{"miopen", ""}, machine.device.ExactName(), Completeness::kPartial};
  FP_RETURN_IF_ERROR(side_file.Save(path));
  FP_RETURN_IF_ERROR(WriteFileAtomically(path, records));
  return path;
}

absl::StatusOr<std::string> CacheFolderOf(const Environment& environment) {
  if (std::string folder = environment.CacheFolder(); !folder.empty()) return folder;
  return BadInput("there is nowhere to keep a calibration; set FIRSTPICK_CACHE");
}

absl::StatusOr<std::string> MeasuredFolder(const Environment& environment) {
  FP_ASSIGN_OR_RETURN(std::string folder, CacheFolderOf(environment));
  std::error_code error;
  std::filesystem::create_directories(folder += "/measured", error);
  if (error) return SystemError(folder, "create", error.value());
  return folder;
}

void RememberTunedFile(const Environment& environment, const std::string& path) {
  std::error_code error;
  const std::string whole = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  if (error || !MeasuredFolder(environment).ok() || std::ranges::count(TunedPaths(environment), whole) > 0) return;
  // One short append, so processes need no lock.
  std::ofstream(TunedList(environment), std::ios::app) << whole + '\n';
}

}  // namespace firstpick::workflows

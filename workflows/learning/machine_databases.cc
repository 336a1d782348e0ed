#include "workflows/learning/machine_databases.h"

#include <glob.h>

#include <algorithm>
#include <span>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "firstpick/calibration.h"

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

}  // namespace

std::vector<std::string> UserFolders(const Environment& environment) {
  std::vector<std::string> folders = environment.UserDbFolders();
  if (const std::string cache = environment.CacheFolder(); !cache.empty()) folders.push_back(cache + "/measured");
  std::erase_if(folders, [](const std::string& folder) { return !IsFolder(folder); });
  return folders;
}

std::vector<DbFile> FindMachineDatabases(const Environment& environment, const DeviceTable& devices,
                                         const Device& device, Version version) {
  std::vector<DbFile> found;
  for (const std::string& folder : SystemFolders(environment)) {
    if (found.empty()) found = FilesIn(folder, Source::kSystemDb, devices, device, version);
  }
  for (const std::string& folder : UserFolders(environment)) {
    for (DbFile& file : FilesIn(folder, Source::kUserDb, devices, device, version)) found.push_back(std::move(file));
  }
  return found;
}

}  // namespace firstpick::workflows

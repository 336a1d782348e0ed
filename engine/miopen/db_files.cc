#include "engine/miopen/db_files.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/side_file.h"
#include "engine/io/byte_source.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

// "3_5_1" or "3_5_1_7567d839".
void ReadVersion(std::string_view suffix, DbFile& file) {
  const std::optional<uint8_t> major_number = ParseNumber<uint8_t>(TakeUntil(suffix, '_'));
  const std::optional<uint8_t> minor_number = ParseNumber<uint8_t>(TakeUntil(suffix, '_'));
  if (!major_number || !minor_number) return;
  file.version = Version{*major_number, *minor_number};
  file.patch = ParseNumber<int>(TakeUntil(suffix, '_')).value_or(0);
}

std::vector<DbFile> ChooseUserFiles(std::span<const DbFile> files, const Device& device, Version version) {
  std::vector<DbFile> own;
  std::ranges::copy_if(files, std::back_inserter(own), [&](const DbFile& file) {
    return file.source == Source::kUserDb && file.device && file.device->Name() == device.Name();
  });
  std::ranges::stable_sort(own, std::greater(), [&](const DbFile& file) {
    return std::tuple(file.version == version, file.version, file.patch);
  });
  const std::optional<Version> best = own.empty() ? std::nullopt : own.front().version;
  std::erase_if(own, [&](const DbFile& file) { return file.version != best; });
  return own;
}

std::optional<DbFile> ChooseSystemFile(std::span<const DbFile> files, const Device& device) {
  std::vector<DbFile> siblings;
  std::ranges::copy_if(files, std::back_inserter(siblings), [&](const DbFile& file) {
    return file.source == Source::kSystemDb && file.device && file.device->architecture == device.architecture;
  });
  if (siblings.empty()) return std::nullopt;
  return *std::ranges::min_element(siblings, {}, [&](const DbFile& file) {
    return std::tuple(std::abs(file.device->units - device.units), file.device->xnack != device.xnack,
                      BaseName(file.path).find(".HIP.") == std::string_view::npos,
                      WithoutPackingSuffix(file.path) != file.path);
  });
}

}  // namespace

DbFile DescribeDbName(const std::string& path, const DeviceTable& devices) {
  DbFile file;
  file.path = path;
  std::string_view name = WithoutPackingSuffix(BaseName(path));
  if (ConsumeSuffix(name, ".fdb.txt")) file.source = Source::kSystemDb;
  file.named_as_find_db = file.source == Source::kSystemDb || ConsumeSuffix(name, ".ufdb.txt");
  if (!file.named_as_find_db) {
    if (ConsumeSuffix(name, ".db.txt") || ConsumeSuffix(name, ".db")) file.source = Source::kSystemDb;
    file.named_as_perf_db =
        file.source == Source::kSystemDb || ConsumeSuffix(name, ".udb.txt") || ConsumeSuffix(name, "_1.1.0.udb");
  }
  absl::StatusOr<Device> device = devices.Find(TakeUntil(name, '.'));
  if (device.ok()) file.device = *std::move(device);
  while (!name.empty() && !file.version) ReadVersion(TakeUntil(name, '.'), file);
  return file;
}

DbFile DescribeDbFile(const std::string& path, const DeviceTable& devices) {
  DbFile file = DescribeDbName(path, devices);
  // Whoever loads the records reports a side file that cannot be read.
  file.provenance = SideFile::LoadProvenance(path).value_or(Provenance());
  if (file.provenance.device.empty()) return file;
  absl::StatusOr<Device> device = devices.Find(file.provenance.device);
  file.device = device.ok() ? std::optional(*std::move(device)) : std::nullopt;
  return file;
}

absl::StatusOr<std::vector<DbFile>> ListDbFiles(const std::string& folder, const DeviceTable& devices) {
  FP_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListFolder(folder));
  std::vector<DbFile> files;
  for (const std::string& path : paths) {
    if (BaseName(path).find("fdb.txt") == std::string_view::npos) continue;
    DbFile file = DescribeDbFile(path, devices);
    if (file.named_as_find_db && file.device) files.push_back(std::move(file));
  }
  return files;
}

absl::StatusOr<std::vector<DbFile>> ListPerfDbFiles(const std::string& folder, const DeviceTable& devices) {
  FP_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListFolder(folder));
  std::vector<DbFile> files;
  for (const std::string& path : paths) {
    DbFile file = DescribeDbFile(path, devices);
    if (file.named_as_perf_db && file.device) files.push_back(std::move(file));
  }
  std::ranges::stable_partition(files, [](const DbFile& f) { return WithoutPackingSuffix(f.path).ends_with(".txt"); });
  return files;
}

std::vector<DbFile> ChooseDbFiles(std::span<const DbFile> files, const Device& device, Version version) {
  std::vector<DbFile> chosen = ChooseUserFiles(files, device, version);
  if (std::optional<DbFile> system = ChooseSystemFile(files, device)) chosen.push_back(*std::move(system));
  return chosen;
}

}  // namespace firstpick

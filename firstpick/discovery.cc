#include "firstpick/discovery.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/device/present_devices.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"

namespace firstpick {
namespace {

// The one device that the files, and the files in the folders, are named for.
absl::StatusOr<std::optional<Device>> DeviceOfDatabases(std::span<const std::string> paths,
                                                        const DeviceTable& devices) {
  std::optional<Device> found;
  for (const std::string& path : paths) {
    FP_ASSIGN_OR_RETURN(const std::vector<DbFile> files,
                        IsFolder(path) ? ListDbFiles(path, devices) : std::vector{DescribeDbFile(path, devices)});
    for (const DbFile& file : files) {
      if (!file.device) continue;
      if (found && found->Name() != file.device->Name()) return std::nullopt;
      found = file.device;
    }
  }
  return found;
}

class DatabaseOpener {
 public:
  DatabaseOpener(const DeviceTable& devices, const Device& device, Version version, std::vector<std::string>& notes)
      : devices_(devices), device_(device), version_(version), notes_(notes) {}

  absl::Status ReadSwitches(const Environment& environment) {
    FP_ASSIGN_OR_RETURN(const std::optional<bool> no_db, environment.Switch("MIOPEN_DEBUG_DISABLE_FIND_DB"));
    FP_ASSIGN_OR_RETURN(const std::optional<bool> no_user, environment.Switch("MIOPEN_DEBUG_DISABLE_USER_DB"));
    FP_ASSIGN_OR_RETURN(const std::optional<bool> no_system, environment.Switch("MIOPEN_DEBUG_DISABLE_SYSTEM_DB"));
    use_user_ = no_db != true && no_user != true;
    use_system_ = no_db != true && no_system != true;
    return absl::OkStatus();
  }

  absl::Status AddNamed(const std::string& path) {
    if (!IsFolder(path)) return Open(DescribeDbFile(path, devices_));
    FP_ASSIGN_OR_RETURN(const std::vector<DbFile> files, ListDbFiles(path, devices_));
    const std::vector<DbFile> chosen = ChooseDbFiles(files, device_, version_);
    if (chosen.empty()) notes_.push_back(absl::StrFormat("%s has no find-db for %s", path, device_.Name()));
    for (const DbFile& file : chosen) OpenOrNote(file);
    return absl::OkStatus();
  }

  void AddInstalled(std::span<const std::string> folders, Source source) {
    const auto folder = std::ranges::find_if(folders, IsFolder);
    if (folder == folders.end()) return;
    const absl::StatusOr<std::vector<DbFile>> files = ListDbFiles(*folder, devices_);
    if (!files.ok()) return notes_.push_back(std::string(files.status().message()));
    for (const DbFile& file : ChooseDbFiles(*files, device_, version_)) {
      if (file.source == source) OpenOrNote(file);
    }
  }

  std::vector<Database> Finish() && {
    // A sibling's measurements, even a user's, are trusted less than the device's own.
    std::ranges::stable_sort(databases_, {},
                             [](const Database& db) { return std::pair(db.measured_on.has_value(), db.source); });
    return std::move(databases_);
  }

 private:
  void OpenOrNote(const DbFile& file) {
    if (const absl::Status status = Open(file); !status.ok()) notes_.emplace_back(status.message());
  }

  absl::Status Open(const DbFile& file) {
    if (!(file.source == Source::kUserDb ? use_user_ : use_system_)) return absl::OkStatus();
    if (std::ranges::any_of(databases_, [&](const Database& db) { return db.records->path() == file.path; })) {
      return absl::OkStatus();
    }
    if (file.device && file.device->architecture != device_.architecture) {
      FP_RETURN_IF_ERROR(OpenForReading(file.path).status());
      notes_.push_back(absl::StrFormat("%s is not used: it is named for %s, and the device is %s", file.path,
                                       file.device->Name(), device_.Name()));
      return absl::OkStatus();
    }
    FP_ASSIGN_OR_RETURN(FindDb records, FindDb::Load(file.path));
    Database& database = databases_.emplace_back(std::make_shared<const FindDb>(std::move(records)), file.source);
    if (file.device && file.device->units != device_.units) {
      database.measured_on = file.device;
      notes_.push_back(absl::StrFormat("%s borrows the measurements of %s in %s, scaled by peak rates", device_.Name(),
                                       file.device->Name(), file.path));
    }
    return absl::OkStatus();
  }

  const DeviceTable& devices_;
  const Device& device_;
  Version version_;
  std::vector<std::string>& notes_;
  bool use_user_ = true;
  bool use_system_ = true;
  std::vector<Database> databases_;
};

}  // namespace

absl::StatusOr<Device> ResolveDevice(const Options& options, const DeviceTable& devices) {
  if (!options.device.empty()) return devices.Find(options.device);
  FP_ASSIGN_OR_RETURN(std::optional<Device> named, DeviceOfDatabases(options.databases, devices));
  if (named) return *std::move(named);

  const Environment environment = options.environment.value_or(Environment());
  const std::string_view units = environment.Text("MIOPEN_DEVICE_CU");
  std::string name(environment.Text("MIOPEN_DEVICE_ARCH"));
  if (name.empty()) {
    const std::vector<std::string> present = PresentDevices(devices);
    if (present.empty()) return BadInput("no known GPU is present; name one, as in --device mi300x");
    name = units.empty() ? present.front() : present.front().substr(0, present.front().find(':'));
  }
  return devices.Find(units.empty() ? name : absl::StrFormat("%s:%s", name, units));
}

absl::StatusOr<std::vector<Database>> OpenDatabases(const Options& options, const DeviceTable& devices,
                                                    const Device& device, bool look_in_rocm,
                                                    std::vector<std::string>& notes) {
  if (!options.use_databases) return std::vector<Database>();
  DatabaseOpener opener(devices, device, options.miopen_version, notes);
  if (options.environment) FP_RETURN_IF_ERROR(opener.ReadSwitches(*options.environment));
  for (const std::string& path : options.databases) FP_RETURN_IF_ERROR(opener.AddNamed(path));
  if (options.databases.empty() && options.environment && look_in_rocm) {
    opener.AddInstalled(options.environment->UserDbFolders(), Source::kUserDb);
    opener.AddInstalled(options.environment->SystemDbFolders(), Source::kSystemDb);
  }
  return std::move(opener).Finish();
}

}  // namespace firstpick

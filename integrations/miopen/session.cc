#include "integrations/miopen/session.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "engine/base/md5.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/device/device_table.h"
#include "firstpick/calibration.h"
#include "integrations/miopen/process.h"
#include "integrations/miopen/variables.h"

namespace firstpick::exec {
namespace {

Session* current = nullptr;

constexpr const char* kSystemDbVariable = "MIOPEN_SYSTEM_DB_PATH";

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string ShortDigest(const std::string& text) { return Md5Hex(text).substr(0, 8); }

// Several releases of ROCm have one version of MIOpen, and HIP's tells them apart. That of 7.11 still says 7.2.
void IdentifyBuild(Settings& settings) {
  std::array<size_t, 3> numbers = {};
  settings.api.get_version(&numbers[0], &numbers[1], &numbers[2]);
  settings.version = {static_cast<int>(numbers[0]), static_cast<int>(numbers[1])};
  settings.build.patch = static_cast<int>(numbers[2]);
  int hip = 0;
  settings.api.get_runtime_version(&hip);
  const Version rocm{hip / 10'000'000, hip / 100'000 % 100};
  const absl::StatusOr<MiopenRelease> release = MiopenOfRocm(FormatVersion(rocm));
  if (release.ok() && release->version == settings.version && release->build.patch == settings.build.patch &&
      rocm != Version{7, 2}) {
    settings.build.rocm = rocm;
  }
  std::error_code error;
  settings.build_name =
      FormatVersion(settings.version, settings.build) + '-' +
      ShortDigest(absl::StrFormat("%d %d", hip, std::filesystem::file_size(settings.miopen_path, error)));
}

// What a kept answer depends on, beside MIOpen's build: firstpick's own, the variables, and the user's databases.
std::string Circumstances(const Settings& settings) {
  std::set<std::string> facts = {absl::StrFormat("%d", settings.may_configure)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (text.starts_with("MIOPEN_") && text.find("_LOG") == std::string_view::npos) facts.emplace(text);
  }
  std::vector<std::string> files = {settings.folder + "/libfirstpick_miopen_picker.so"};
  for (const std::string& folder : settings.environment.UserDbFolders()) {
    for (const std::string& path : ListFolder(folder).value_or(std::vector<std::string>())) {
      if (path.ends_with("db.txt")) files.push_back(path);
    }
  }
  for (const std::string& path : files) {
    std::error_code error;
    facts.insert(
        absl::StrFormat("%s %d", path, std::filesystem::last_write_time(path, error).time_since_epoch().count()));
  }
  return ShortDigest(Join(std::vector(facts.begin(), facts.end()), "\n"));
}

absl::Status Complete(Settings& settings) {
  if (!settings.api.missing.empty()) return BadInput("this MIOpen lacks %s", settings.api.missing.front());
  IdentifyBuild(settings);
  if (std::ranges::count(kMiopenVersions, settings.version) == 0) {
    return BadInput("MIOpen %s is not a known version", FormatVersion(settings.version));
  }
  for (const char* const name : {"MIOPEN_FIND_ENFORCE", "MIOPEN_DEBUG_FIND_ONLY_SOLVER", "MIOPEN_DEBUG_COMPILE_ONLY"}) {
    const std::string value = ToLower(settings.environment.Text(name));
    const bool is_usual = name == std::string_view("MIOPEN_FIND_ENFORCE") && (value == "1" || value == "none");
    if (!value.empty() && value != "0" && !is_usual) return BadInput("%s asks for MIOpen's own search", name);
  }
  const std::string mode = ToLower(settings.environment.Text("MIOPEN_FIND_MODE"));
  if (mode == "6" || mode == "7" || mode.starts_with("trust_verify")) {
    return BadInput("MIOPEN_FIND_MODE asks for MIOpen's own tuning");
  }
  const std::string policy = Variable(kPolicyVariable);
  if (!policy.empty() && std::ranges::count(kPolicies, policy) == 0) {
    return BadInput("%s is %s, but must be predict, verify or wait", kPolicyVariable, Quoted(policy));
  }
  settings.policy = ParseEnum<Policy>(kPolicies, policy).value_or(Policy::kVerify);
  settings.report = Variable(kReportVariable);
  settings.may_configure = Variable(kConfigsVariable) != "0";
  settings.may_calibrate = Variable(kCalibrateVariable) != "0";
  // MIOpen finds its databases from its own place, which in a PyTorch wheel is not ROCm's.
  std::error_code error;
  const std::filesystem::path beside =
      std::filesystem::canonical(settings.miopen_path, error).parent_path().parent_path() / "share/miopen/db";
  if (!error && IsFolder(beside)) settings.environment = settings.environment.WithDefault(kSystemDbVariable, beside);
  DetectMathType(settings.api);
  return absl::OkStatus();
}

// "gfx942:304", as MIOpen sees it.
absl::StatusOr<std::string> DeviceName(const Settings& settings, int device) {
  constexpr int kMultiprocessorCount = 63;
  constexpr size_t kAfterNameAndUuid = 272;
  // Only hipDeviceProp_t has the architecture, at a place that depends on the version.
  alignas(8) std::array<char, 8192> properties = {};
  int count = 0;
  settings.api.get_device_properties(properties.data(), device);
  settings.api.get_device_attribute(&count, kMultiprocessorCount, device);
  const size_t start = std::string_view(properties.data(), properties.size() - 1).find("gfx", kAfterNameAndUuid);
  if (start == std::string_view::npos || count <= 0) return BadInput("HIP does not describe device %d", device);

  std::string_view features = &properties[start];
  std::string_view architecture = TakeUntil(features, ':');
  if (const std::string_view set = settings.environment.Text("MIOPEN_DEVICE_ARCH"); !set.empty()) architecture = set;
  count = ParseNumber<int>(settings.environment.Text("MIOPEN_DEVICE_CU")).value_or(count);
  return absl::StrFormat("%s:%d%s", architecture, count, features.ends_with("xnack+") ? ":xnack+" : "");
}

// What the report's log does not yet have of a problem.
std::string NewCounts(const std::string& key, Usage& usage) {
  const std::array now = {usage.calls.load(), usage.immediate_calls.load(), usage.finds.load()};
  const std::array before = std::exchange(usage.logged, now);
  if (now == before && std::exchange(usage.is_logged, true)) return "";
  usage.is_logged = true;
  return absl::StrFormat("firstpick exec: %d %d %d %s\n", now[0] - before[0], now[1] - before[1], now[2] - before[2],
                         key);
}

}  // namespace

Session::Session(const Settings& settings)
    : settings_(settings), inquiry_(settings.folder + "/firstpick-ask-miopen", settings.miopen_path) {}

bool Session::Start(Settings settings) {
  if (const absl::Status status = Complete(settings); !status.ok()) {
    Say(absl::StrFormat("%s; MIOpen is left alone", status.message()));
    return false;
  }
  current = new Session(*new Settings(std::move(settings)));
  pthread_atfork([] { current->files_.lock(); }, [] { current->files_.unlock(); },
                 [] {
                   // The parent's other threads may have been anywhere in its session.
                   const bool stands_aside = current->stands_aside_;
                   if (current->farewell_) current->farewell_->LetGo();
                   current = new Session(current->settings_);
                   current->stands_aside_ = stands_aside;
                 });
  std::atexit([] { current->Finish(); });
  return true;
}

Session& Session::Current() { return *current; }

HandleState& Session::StateOf(Object handle) {
  const std::lock_guard lock(mutex_);
  const auto [state, added] = handles_.try_emplace(handle);
  if (added) api().get_device(&state->second.device);
  return state->second;
}

void Session::Forget(Object handle) {
  // The state's own objects are destroyed once the lock is free.
  decltype(handles_)::node_type state;
  const std::lock_guard lock(mutex_);
  state = handles_.extract(handle);
}

absl::StatusOr<Gpu*> Session::GpuOf(int number) {
  FP_ASSIGN_OR_RETURN(const std::string name, DeviceName(settings_, number));
  const std::lock_guard files_lock(files_);
  if (const auto known = gpus_.find(name); known != gpus_.end()) return &known->second;
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  FP_ASSIGN_OR_RETURN(const Device device, devices.Find(name));
  const std::string cache = settings_.environment.CacheFolder();
  const Options options{.device = name,
                        .catalog = "miopen",
                        .miopen_version = settings_.version,
                        .environment = settings_.environment,
                        .miopen_build = settings_.build};
  const Memory::Options memory{.store = {.folder = cache.empty() ? "" : cache + "/miopen/" + DatabaseBaseName(device),
                                         .warn = [this](const std::string& message) { SayOnce(message); }},
                               .build = settings_.build_name,
                               .circumstances = ShortDigest(name + Circumstances(settings_))};
  const std::lock_guard lock(mutex_);
  Gpu& gpu = gpus_.try_emplace(name, device, options, memory).first->second;
  if (farewell_) return &gpu;
  reported_ = &gpu;
  std::vector<std::string> command;
  const std::string log = settings_.report.empty() ? "" : ReportLogOf(settings_.report);
  if (!log.empty()) {
    command = CommandFor("report", device);
    command.insert(command.end(), {log, "--html", settings_.report});
  }
  farewell_.emplace(log, command);
  return &gpu;
}

bool Session::Open(Gpu& gpu) {
  const std::lock_guard lock(files_);
  if (gpu.is_open()) return true;
  if (const absl::Status status = gpu.Open(); !status.ok()) {
    StandAside(MessageOf(status));
    return false;
  }
  for (const std::string& note : gpu.ranker().notes()) {
    if (note.starts_with(kCalibrationPassedOver)) SayOnce(note);
  }
  if (settings_.may_calibrate && !settings_.environment.CacheFolder().empty()) {
    std::vector<std::string> words = CommandFor("calibrate", gpu.device());
    words.emplace_back("--in-background");
    RunProgram(words, -1, true);
  }
  return true;
}

std::vector<std::string> Session::CommandFor(const char* command, const Device& device) const {
  const std::string built = settings_.folder + "/firstpick";
  return {"/usr/bin/env",
          absl::StrFormat("%s=%s", kSystemDbVariable, settings_.environment.Text(kSystemDbVariable)),
          access(built.c_str(), X_OK) == 0 ? built : settings_.folder + "/../../bin/firstpick",
          command,
          "--device",
          device.ExactName(),
          "--miopen-version",
          FormatVersion(settings_.version, settings_.build)};
}

Entry& Session::EntryOf(HandleState& state, const Shape& shape) {
  const auto [found, added] = state.entries.try_emplace(shape);
  Entry& entry = found->second;
  if (!added) return entry;
  if (!state.gpu) {
    const absl::StatusOr<Gpu*> gpu = GpuOf(state.device);
    if (!gpu.ok()) PassOn(MessageOf(gpu.status()));
    state.gpu = gpu.value_or(nullptr);
  }
  Gpu* const gpu = *state.gpu;
  if (gpu == nullptr) return entry;
  const absl::StatusOr<Problem> problem = ProblemOf(shape, gpu->device().Has(Feature::kTf32Math));
  if (!problem.ok()) {
    PassOn(MessageOf(problem.status()));
    return entry;
  }
  const std::lock_guard lock(mutex_);
  const auto [usage, is_new] = gpu->usage.try_emplace(FormatKey(*problem));
  problems_ += is_new ? 1 : 0;
  usage->second.is_reported = gpu == reported_;
  entry.usage = &usage->second;
  entry.problem = *problem;
  // The key lacks these, and they change which solvers apply.
  const Geometry& g = shape.geometry;
  const bool is_usual = g.deterministic != 1 && g.alternative_fp16 < 0;
  entry.plan.emplace(usage->first, is_usual ? "" : absl::StrFormat("%d,%d", g.deterministic, g.alternative_fp16),
                     gpu->memory());
  return entry;
}

bool Session::QueryChecks(Object handle, const Shape& shape, uint64_t id) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = query_checks_.find({id, shape.pass}); known != query_checks_.end()) return known->second;
  }
  const bool checks = QueryChecksSolver(api(), handle, shape, id);
  const std::lock_guard lock(mutex_);
  return query_checks_[{id, shape.pass}] = checks;
}

void Session::SayOnce(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (said_.insert(message).second) Say(message);
}

void Session::StandAside(std::string_view cause) {
  if (!stands_aside_.exchange(true)) Say(absl::StrFormat("%s; from here on MIOpen is left alone", cause));
}

std::string Session::Summary() const {
  int64_t timed = 0;
  for (const auto& [name, gpu] : gpus_) timed += gpu.memory().solvers_timed;
  return absl::StrFormat("%s seen, %s avoided, %s timed", Counted(problems_, "problem", "problems"),
                         Counted(avoided_, "search", "searches"), Counted(timed, "solver", "solvers"));
}

void Session::Tally(const Problem& problem, Usage& usage) {
  // A run that is cut short loses at most this share of a problem's calls.
  constexpr int64_t kCallsPerLostCall = 8;
  const std::lock_guard lock(mutex_);
  usage.next_tally = usage.calls + usage.calls / kCallsPerLostCall + 1;
  avoided_ += usage.search_avoided && !std::exchange(usage.counted_as_avoided, true) ? 1 : 0;
  if (usage.is_reported && !settings_.report.empty()) farewell_->Log(NewCounts(FormatKey(problem), usage));
  farewell_->Update(Summary());
}

void Session::Finish() {
  const std::lock_guard files_lock(files_);
  const std::lock_guard lock(mutex_);
  if (problems_ == 0) return;
  for (auto& [name, gpu] : gpus_) {
    if (&gpu != reported_ || settings_.report.empty()) continue;
    for (auto& [key, usage] : gpu.usage) farewell_->Log(NewCounts(key, usage));
  }
  farewell_->Finish(Summary());
}

}  // namespace firstpick::exec

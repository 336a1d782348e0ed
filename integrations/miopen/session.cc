#include "integrations/miopen/session.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "engine/base/status.h"
#include "engine/base/text.h"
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

absl::Status Complete(Settings& settings) {
  if (!settings.api.missing.empty()) return BadInput("this MIOpen lacks %s", settings.api.missing.front());
  std::array<size_t, 3> numbers = {};
  settings.api.get_version(&numbers[0], &numbers[1], &numbers[2]);
  settings.version = {static_cast<int>(numbers[0]), static_cast<int>(numbers[1])};
  settings.patch = static_cast<int>(numbers[2]);
  if (std::ranges::count(kMiopenVersions, settings.version) == 0) {
    return BadInput("MIOpen %s is not a known version", FormatVersion(settings.version));
  }
  for (const char* const name : {"MIOPEN_FIND_ENFORCE", "MIOPEN_DEBUG_FIND_ONLY_SOLVER", "MIOPEN_DEBUG_COMPILE_ONLY"}) {
    const std::string value = ToLower(settings.environment.Text(name));
    const bool is_usual = name == std::string_view("MIOPEN_FIND_ENFORCE") && (value == "1" || value == "none");
    if (!value.empty() && value != "0" && !is_usual) return BadInput("%s asks for MIOpen's own search", name);
  }
  const std::string policy = Variable(kPolicyVariable);
  if (!policy.empty() && std::ranges::count(kPolicies, policy) == 0) {
    return BadInput("%s is %s, but must be predict or verify", kPolicyVariable, Quoted(policy));
  }
  settings.may_time = policy != "predict";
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

}  // namespace

void Say(std::string_view message) {
  // Writing to a pipe that has no reader would kill the program.
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  if (poll(&errors, 1, 0) > 0 && (errors.revents & (POLLERR | POLLHUP | POLLNVAL)) != 0) return;
  const std::string line = absl::StrFormat("firstpick: %s\n", message);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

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
  const std::lock_guard lock(mutex_);
  handles_.erase(handle);
}

absl::StatusOr<Gpu*> Session::GpuOf(int device) {
  FP_ASSIGN_OR_RETURN(const std::string name, DeviceName(settings_, device));
  const std::lock_guard lock(files_);
  if (const auto known = gpus_.find(name); known != gpus_.end()) return &known->second;
  Options options{
      .device = name, .catalog = "miopen", .miopen_version = settings_.version, .environment = settings_.environment};
  options.miopen_build.patch = settings_.patch;
  FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(options, nullptr, Gpu::kMostLearnedPerAlgorithm));
  for (const std::string& note : learner.ranker().notes()) {
    if (note.starts_with(kCalibrationPassedOver)) SayOnce(note);
  }
  const std::string cache = settings_.environment.CacheFolder();
  Memory::Options memory{.folder = cache.empty() ? "" : cache + "/measured",
                         .version = absl::StrFormat("%d_%d_%d", settings_.version.major_number,
                                                    settings_.version.minor_number, settings_.patch),
                         .warn = [this](const std::string& message) { SayOnce(message); },
                         .files = &files_};
  Gpu& gpu = gpus_.try_emplace(name, std::move(learner), std::move(memory), options).first->second;
  if (settings_.may_calibrate && !cache.empty()) {
    std::vector<std::string> words = CommandFor("calibrate", gpu.device());
    words.emplace_back("--in-background");
    RunProgram(words, -1);
  }
  return &gpu;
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
          absl::StrFormat("%s.%d", FormatVersion(settings_.version), settings_.patch)};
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
  entry.usage = &gpu->usage[FormatKey(*problem)];
  entry.problem = *problem;
  return entry;
}

bool Session::QueryChecks(int64_t id, Direction pass, const std::function<bool()>& probe) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = query_checks_.find({id, pass}); known != query_checks_.end()) return known->second;
  }
  const bool checks = probe();
  const std::lock_guard lock(mutex_);
  return query_checks_[{id, pass}] = checks;
}

void Session::SayOnce(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (said_.insert(message).second) Say(message);
}

void Session::StandAside(std::string_view cause) {
  if (!stands_aside_.exchange(true)) Say(absl::StrFormat("%s; from here on MIOpen is left alone", cause));
}

void Session::Finish() {
  const std::lock_guard files_lock(files_);
  int64_t problems = 0, avoided = 0, timed = 0;
  for (const auto& [name, gpu] : gpus_) {
    timed += gpu.memory().solvers_timed();
    const std::lock_guard lock(mutex_);
    problems += std::ssize(gpu.usage);
    for (const auto& [key, usage] : gpu.usage) avoided += usage.search_avoided ? 1 : 0;
  }
  if (problems == 0) return;
  if (!settings_.report.empty()) WriteReport();
  Say(absl::StrFormat("%s seen, %s avoided, %s timed", Counted(problems, "problem", "problems"),
                      Counted(avoided, "search", "searches"), Counted(timed, "solver", "solvers")));
}

// Each process of a run adds its problems to one log and writes the page anew, so the last page has them all.
void Session::WriteReport() {
  const Gpu* busiest = nullptr;
  std::string lines;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, gpu] : gpus_) {
      if (busiest == nullptr || gpu.usage.size() > busiest->usage.size()) busiest = &gpu;
    }
    for (const auto& [key, usage] : busiest->usage) {
      lines += absl::StrFormat("firstpick exec: %d %d %d %s\n", usage.calls.load(), usage.immediate_calls.load(),
                               usage.finds.load(), key);
    }
  }
  const std::string log = ReportLogOf(settings_.report);
  const FileDescriptor file(open(log.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  flock(file.get(), LOCK_EX);
  std::vector<std::string> words = CommandFor("report", busiest->device());
  words.insert(words.end(), {log, "--html", settings_.report});
  const bool written = write(file.get(), lines.data(), lines.size()) == std::ssize(lines) && RunProgram(words, -1);
  if (!written) Say(absl::StrFormat("%s is not written; try `firstpick report %s`", settings_.report, log));
}

}  // namespace firstpick::exec

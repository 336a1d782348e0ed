// All that the picker knows in one process: the library, its devices and handles, and the problems seen on each.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "integrations/miopen/gpu.h"
#include "integrations/miopen/inquiry.h"
#include "integrations/miopen/plan.h"

namespace firstpick::exec {

struct Settings {
  Api api;
  std::string miopen_path;
  std::string folder;  // of firstpick's libraries
  Version version = {};
  int patch = 0;
  bool may_time = true;
  bool may_configure = true;
  bool may_calibrate = true;
  std::string report = {};  // the page to write at exit
  Environment environment = Environment::OfThisProcess();
};

// One shape on one handle.
struct Entry {
  std::optional<Problem> problem;  // nothing if firstpick does not know such shapes
  Usage* usage = nullptr;
  std::optional<Plan> plan;
  PredictedConfigs configs;
  bool listed = false;     // by firstpick, in immediate mode
  bool passed_on = false;  // its Find went to MIOpen, so its runs do too
  std::optional<FoundAlgorithm> last_resort;
};

// MIOpen's handles are not for concurrent use, so one lock for each costs nothing.
struct HandleState {
  std::mutex mutex;
  int device = 0;
  bool profiling = false;
  std::optional<Gpu*> gpu;  // null if it cannot be ranked for
  std::unordered_map<Shape, Entry, Shape::Hash> entries;
};

// Writes one line to standard error, if anyone is reading it.
void Say(std::string_view message);

class Session {
 public:
  // False, after saying why, if MIOpen is to be left alone.
  static bool Start(Settings settings);
  // A forked child has one of its own. It is never destroyed: programs call MIOpen while they exit.
  static Session& Current();

  const Settings& settings() const { return settings_; }
  const Api& api() const { return settings_.api; }
  Inquiry& inquiry() { return inquiry_; }
  // How many predicted configurations wait for a run in immediate mode.
  std::atomic<int64_t>& awaited_runs() { return awaited_runs_; }

  // Made on first sight, for the current device.
  HandleState& StateOf(Object handle);
  void Forget(Object handle);
  // With the state's mutex held.
  Entry& EntryOf(HandleState& state, const Shape& shape);

  // Whether the solver's workspace query also checks that it applies. `probe` finds out, once for each solver and pass.
  bool QueryChecks(int64_t id, Direction pass, const std::function<bool()>& probe);

  void SayOnce(const std::string& message);
  // Says once that calls go to MIOpen untouched, and why.
  void PassOn(std::string_view cause) { SayOnce(std::string(cause) + "; such calls go to MIOpen untouched"); }
  void StandAside(std::string_view cause);
  bool stands_aside() const { return stands_aside_; }

  // Prints the summary, and writes the report.
  void Finish();

 private:
  explicit Session(const Settings& settings);

  absl::StatusOr<Gpu*> GpuOf(int device);
  std::vector<std::string> CommandFor(const char* command, const Device& device) const;
  void WriteReport();

  const Settings& settings_;
  Inquiry inquiry_;
  std::atomic<bool> stands_aside_ = false;
  std::atomic<int64_t> awaited_runs_ = 0;

  std::mutex files_;  // held while they are read or locked, and by fork
  std::map<std::string, Gpu> gpus_;

  std::mutex mutex_;
  std::unordered_map<Object, HandleState> handles_;
  std::map<std::pair<int64_t, Direction>, bool> query_checks_;
  std::set<std::string> said_;
};

}  // namespace firstpick::exec

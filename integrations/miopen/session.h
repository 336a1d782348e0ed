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

#include "engine/dispatch/plan.h"
#include "integrations/miopen/farewell.h"
#include "integrations/miopen/gpu.h"
#include "integrations/miopen/inquiry.h"
#include "integrations/miopen/shape.h"

namespace firstpick::exec {

using dispatch::Plan;
using dispatch::Terms;

enum class Policy : uint8_t { kPredict, kVerify, kWait };  // as kPolicies names them

using OwnedObject = std::unique_ptr<void, int (*)(Object)>;

struct Settings {
  Api api;
  std::string miopen_path;
  std::string folder;  // of firstpick's libraries
  Version version = {};
  MiopenBuild build = {};
  std::string build_name = {};  // tells this library from every other
  Policy policy = Policy::kVerify;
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
  // What firstpick has given out as its pick. A caller that asks for one of these gets the pick of the moment.
  std::set<int64_t> picked_ids;
  std::set<int> picked_algorithms;
  std::set<int64_t> listed_ids;
  std::map<std::string, OwnedObject> configured;  // solutions with predicted configurations, by label
  bool passed_on = false;                         // its Find went to MIOpen, so its runs do too
  std::optional<FoundAlgorithm> last_resort;
};

// MIOpen's handles are not for concurrent use, so one lock for each costs nothing.
struct HandleState {
  std::mutex mutex;
  int device = 0;
  bool profiling = false;
  std::optional<Gpu*> gpu;                 // null if it cannot be ranked for
  std::optional<OwnedObject> side_handle;  // on which predicted configurations are built
  std::unordered_map<Shape, Entry, Shape::Hash> entries;
};

class Session {
 public:
  // False, after saying why, if MIOpen is to be left alone.
  static bool Start(Settings settings);
  // A forked child has one of its own. It is never destroyed: programs call MIOpen while they exit.
  static Session& Current();

  const Settings& settings() const { return settings_; }
  const Api& api() const { return settings_.api; }
  Inquiry& inquiry() { return inquiry_; }

  // Made on first sight, for the current device.
  HandleState& StateOf(Object handle);
  void Forget(Object handle);
  // With the state's mutex held.
  Entry& EntryOf(HandleState& state, const Shape& shape);

  // False, after saying why, if it can have no ranker.
  bool Open(Gpu& gpu);

  // As QueryChecksSolver, which is asked once for each solver and pass.
  bool QueryChecks(Object handle, const Shape& shape, uint64_t id);

  void SayOnce(const std::string& message);
  // Says once that calls go to MIOpen untouched, and why.
  void PassOn(std::string_view cause) { SayOnce(std::string(cause) + "; such calls go to MIOpen untouched"); }
  void StandAside(std::string_view cause);
  bool stands_aside() const { return stands_aside_; }

  // Brings the summary, and the counts of a problem for the report, up to date.
  void Tally(const Problem& problem, Usage& usage);
  // Prints the summary, and writes the report.
  void Finish();

 private:
  explicit Session(const Settings& settings);

  absl::StatusOr<Gpu*> GpuOf(int number);
  std::vector<std::string> CommandFor(const char* command, const Device& device) const;
  std::string Summary() const;

  const Settings& settings_;
  Inquiry inquiry_;
  std::atomic<bool> stands_aside_ = false;

  std::mutex files_;  // held while they are read or locked, and by fork

  std::mutex mutex_;
  std::map<std::string, Gpu> gpus_;  // it changes only under both mutexes
  std::unordered_map<Object, HandleState> handles_;
  std::map<std::pair<uint64_t, Pass>, bool> query_checks_;
  std::optional<Farewell> farewell_;
  const Gpu* reported_ = nullptr;  // a page is for one kind of device: the first that is used
  int64_t problems_ = 0;
  int64_t avoided_ = 0;
  std::set<std::string> said_;
};

}  // namespace firstpick::exec

#include "integrations/miopen/memory.h"

#include <ctime>
#include <filesystem>
#include <fstream>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/store.h"
#include "engine/device/device_table.h"
#include "engine/io/file.h"
#include "engine/miopen/key.h"

namespace firstpick::exec {
namespace {

// The cause of a failure, such as a full disk or a missing compiler, may pass.
constexpr time_t kFailureSeconds = time_t{24} * 60 * 60;

// A lost measurement is better than a stalled program.
constexpr std::chrono::seconds kLockPatience{5};

std::string PairName(const Problem& problem, const Solver& solver) { return solver.name + ' ' + FormatKey(problem); }

std::string SearchName(const Problem& problem, bool wide) { return (wide ? "wide " : "narrow ") + FormatKey(problem); }

}  // namespace

Memory::Memory(const Device& device, Options options) : options_(std::move(options)), device_(device.ExactName()) {
  if (options_.folder.empty()) return;
  const std::string stem =
      absl::StrFormat("%s/%s.HIP.%s_firstpick", options_.folder, DatabaseBaseName(device), options_.version);
  database_ = stem + ".ufdb.txt";
  failure_list_ = stem + ".failed";
  if (absl::StatusOr<FindDb> earlier = FindDb::Load(database_); earlier.ok()) earlier_ = *std::move(earlier);
  LoadFailures();
  search_list_ = stem + ".searched";
  LoadSearches();
}

// A line that another process adds while the list is cut is lost, which costs one more search.
void Memory::LoadSearches() {
  std::vector<std::string> lines;
  std::ifstream list(search_list_);
  for (std::string line; std::getline(list, line);) lines.push_back(line);
  if (lines.size() > kMostSearches) {
    lines.erase(lines.begin(), lines.end() - kMostSearches / 2);
    WriteFileAtomically(search_list_, Join(lines, "\n") + '\n').IgnoreError();
  }
  searches_.insert(lines.begin(), lines.end());
}

// One short append, so processes need no lock.
void Memory::Append(const std::string& list, const std::string& line) const {
  if (list.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(options_.folder, ignored);
  std::ofstream(list, std::ios::app) << line + '\n';
}

bool Memory::WasSearched(const Problem& problem, bool wide) const {
  const std::lock_guard lock(mutex_);
  return searches_.contains(SearchName(problem, wide));
}

void Memory::KeepSearch(const Problem& problem, bool wide) {
  const std::string name = SearchName(problem, wide);
  const std::lock_guard lock(mutex_);
  if (searches_.insert(name).second) Append(search_list_, name);
}

// Each line is "SECONDS SOLVER KEY".
void Memory::LoadFailures() {
  std::ifstream list(failure_list_);
  for (std::string line; std::getline(list, line);) {
    std::string_view pair = line;
    if (ParseNumber<time_t>(TakeUntil(pair, ' ')) > time(nullptr) - kFailureSeconds) failures_.emplace(pair);
  }
  if (std::error_code ignored; list.is_open() && failures_.empty()) std::filesystem::remove(failure_list_, ignored);
}

std::optional<double> Memory::Measured(const Problem& problem, const Solver& solver) const {
  if (const std::optional<FindDb::Record> record = earlier_ ? earlier_->Find(problem) : std::nullopt) {
    for (const FindDb::Entry& entry : record->entries) {
      if (solver.IsCalled(earlier_->names()[entry.name].text) && entry.time_ms > 0) return entry.time_ms;
    }
  }
  const std::lock_guard lock(mutex_);
  const auto found = times_ms_.find(PairName(problem, solver));
  return found != times_ms_.end() ? std::optional(found->second) : std::nullopt;
}

void Memory::KeepMeasurements(const Problem& problem, const Ranking& timed) {
  {
    const std::lock_guard lock(mutex_);
    for (const Solution& solution : timed) times_ms_[PairName(problem, *solution.solver)] = solution.time_ms;
  }
  options_.learn(problem, timed);
  if (database_.empty()) return;
  std::string record;
  AppendRecord(record, problem, timed);
  std::error_code ignored;
  std::filesystem::create_directories(options_.folder, ignored);
  const std::lock_guard lock(*options_.files);
  const absl::Status stored = StoreMeasurements(
      database_, record, {.catalogues = {"miopen"}, .device = device_, .records = Completeness::kPartial},
      {.temporary_folder = options_.folder, .timeout = kLockPatience});
  if (!stored.ok()) options_.warn(absl::StrFormat("the times are not kept: %s", stored.message()));
}

Memory::Standing Memory::StandingOf(const Problem& problem, const Solver& solver) {
  const std::lock_guard lock(mutex_);
  if (!failures_.empty() && failures_.contains(PairName(problem, solver))) {
    failed_.insert(&solver);
    return Standing::kFailedHere;
  }
  return failed_.contains(&solver) && !worked_.contains(&solver) ? Standing::kSuspect : Standing::kTrusted;
}

bool Memory::HasFailures() const {
  const std::lock_guard lock(mutex_);
  return !failures_.empty();
}

void Memory::KeepFailure(const Problem& problem, const Solver& solver) {
  options_.warn(solver.name + " failed to compile or run; the next solver takes its place");
  const std::string pair = PairName(problem, solver);
  const std::lock_guard lock(mutex_);
  failed_.insert(&solver);
  if (failures_.insert(pair).second) Append(failure_list_, absl::StrFormat("%d %s", time(nullptr), pair));
}

void Memory::KeepSuccess(const Solver& solver) {
  const std::lock_guard lock(mutex_);
  worked_.insert(&solver);
}

int64_t Memory::solvers_timed() const {
  const std::lock_guard lock(mutex_);
  return std::ssize(times_ms_);
}

}  // namespace firstpick::exec

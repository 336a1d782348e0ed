// What must hold of the whole library for any problem, database and limits. Every series has a fixed seed.
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <locale>
#include <random>
#include <set>
#include <thread>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/base/text.h"
#include "engine/db/db_document.h"
#include "engine/db/entry.h"
#include "engine/db/find_db.h"
#include "engine/db/side_file.h"
#include "engine/problem/random_problem.h"
#include "firstpick/firstpick.h"

// glibc's newlocale never frees its copy of LOCPATH.
extern "C" const char* __lsan_default_suppressions() { return "leak:argz_add_sep"; }

namespace firstpick {
namespace {

using ::testing::HasSubstr;

constexpr std::array kDevices = {"gfx908", "mi300x", "gfx1100", "h100"};

// Two rankers have solvers of their own, so their lists are compared as text, to the last bit.
std::string Spelled(const Ranking& ranking) {
  std::string text;
  for (const Solution& s : ranking) {
    absl::StrAppendFormat(&text, "%s %x %x %x %d %s %d %s\n", s.solver->name, std::bit_cast<uint64_t>(s.time_ms),
                          std::bit_cast<uint64_t>(s.time_low_ms), std::bit_cast<uint64_t>(s.time_high_ms),
                          s.workspace_bytes, NameOf(s.source), s.deterministic, s.borrowed_from);
  }
  return text;
}

class Properties : public ::testing::Test {
 protected:
  Properties() {
    for (std::set<std::string> keys; keys.size() < 300;) {
      const Problem problem = Chance(8) ? Problem(RandomGemm()) : RandomConvolution(random_);
      if (keys.insert(FormatKey(problem)).second) problems_.push_back(problem);
    }
  }

  bool Chance(uint64_t one_in) { return random_() % one_in == 0; }
  int64_t UpTo(int64_t most) { return std::uniform_int_distribution<int64_t>(1, most)(random_); }
  double Factor(double octaves) { return std::exp2(std::uniform_real_distribution(-octaves, octaves)(random_)); }

  Gemm RandomGemm() {
    const DataType type = Chance(2) ? DataType::kFp32 : DataType::kBf16;
    return {UpTo(5000), UpTo(5000), UpTo(5000), UpTo(4), type, Chance(2), Chance(2), Chance(2)};
  }

  // With a find-db that has some of the solvers of half the problems, at times near the predicted ones.
  Options WithRecords(const char* device) {
    const Ranker plain = Unwrap(Ranker::Create({.device = device}));
    std::string text;
    for (const Problem& problem : problems_) {
      std::vector<Solution> measured;
      for (Solution solution : Unwrap(plain.Rank(problem))) {
        solution.time_ms *= Factor(3);
        if (Chance(2)) measured.push_back(solution);
      }
      if (!measured.empty() && Chance(2)) AppendRecord(text, problem, measured);
    }
    return {.device = device, .databases = {folder_.Write(device + std::string(".txt"), text)}};
  }

  // One step tighter, in a way that is likely to bear on `ranking`.
  void Tighten(Limits& limits, const Ranking& ranking) {
    const Solution& victim = ranking[random_() % ranking.size()];
    const uint64_t way = random_() % 6;
    if (way == 0) limits.max_workspace_bytes = std::max<int64_t>(victim.workspace_bytes - UpTo(2) + 1, 0);
    if (way == 1) limits.excluded.push_back(victim.solver->aliases.back());
    if (way == 2) limits.max_solutions = std::min(limits.max_solutions, static_cast<size_t>(UpTo(6)));
    limits.deterministic |= way == 3;
    limits.no_compile |= way == 4;
    limits.measured_only |= way == 5;
  }

  std::mt19937_64 random_{2024};
  std::vector<Problem> problems_;
  ScratchFolder folder_;
};

TEST_F(Properties, AProblemSurvivesItsKeyAndItsCommand) {
  for (const Problem& problem : problems_) {
    const std::string key = FormatKey(problem);
    ASSERT_TRUE(Unwrap(ParseKey(key)) == problem) << key;
    const std::vector<Problem> read = Unwrap(ParseProblems(Unwrap(FormatDriverCommand(problem))));
    ASSERT_TRUE(read.size() == 1 && Canonical(read.front()) == Canonical(problem)) << key;
  }
}

TEST_F(Properties, ARecordSurvivesReadingAndRewriting) {
  Solver solver;
  solver.name = "Any<1-2>";
  solver.config = "64,2";
  std::vector<Solution> written;
  std::string text;
  for (const Problem& problem : problems_) {
    written.push_back({.solver = &solver, .time_ms = Factor(40), .workspace_bytes = UpTo(INT64_MAX) >> UpTo(63)});
    AppendRecord(text, problem, {&written.back(), 1});
  }
  const std::string path = folder_.Write("db", text);
  const FindDb db = Unwrap(FindDb::Load(path));
  const std::unique_ptr<const DbDocument> document = Unwrap(DbDocument::Load(path));
  ASSERT_EQ(document->records(), std::ssize(problems_));
  DbDocument::Reader reader(*document);
  std::string rewritten;
  for (size_t i = 0; i < problems_.size(); ++i) {
    const FindDb::Entry entry = db.Find(problems_[i]).value().entries.front();
    ASSERT_NEAR(entry.time_ms / written[i].time_ms, 1, 5e-6);  // six digits
    ASSERT_EQ(entry.workspace_bytes, written[i].workspace_bytes);
    ASSERT_EQ(db.names()[entry.name].text, "Any<1-2>[64,2]");
    const ParsedLine& parsed = reader.Read(i);
    AppendEntries(rewritten, *parsed.problem, parsed.entries);
  }
  EXPECT_EQ(rewritten, text);
}

TEST_F(Properties, ASideFileHidesExactlyWhatWasMarked) {
  Solver solver;
  solver.name = "Any";
  SideFile marks;
  std::vector<bool> marked;
  std::string text;
  for (const Problem& problem : problems_) {
    const Solution solution{.solver = &solver, .time_ms = Factor(10)};
    std::string line;
    AppendRecord(line, problem, {&solution, 1});
    marked.push_back(Chance(2));
    if (marked.back()) marks.Add(line);
    text += line;
  }
  const std::string path = folder_.Write("db", text);
  ASSERT_TRUE(marks.Save(path).ok());
  const FindDb db = Unwrap(FindDb::Load(path));
  for (size_t i = 0; i < problems_.size(); ++i) {
    ASSERT_EQ(db.HasPrediction(problems_[i]), marked[i]);
    ASSERT_NE(db.Find(problems_[i]).has_value(), marked[i]);
  }
}

TEST_F(Properties, CachedEqualsUncachedOnAnyThread) {
  for (const char* const device : kDevices) {
    Options options = WithRecords(device);
    options.cache_entries = 0;
    const Ranker uncached = Unwrap(Ranker::Create(options));
    std::vector<Limits> limits(problems_.size());
    std::vector<std::string> limited;
    std::vector<std::string> whole;
    for (size_t i = 0; i < problems_.size(); ++i) {
      const Ranking ranking = Unwrap(uncached.Rank(problems_[i]));
      if (!ranking.empty()) Tighten(limits[i], ranking);
      whole.push_back(Spelled(ranking));
      limited.push_back(Spelled(Unwrap(uncached.Rank(problems_[i], limits[i]))));
    }

    options.cache_entries = problems_.size() / 2;  // so that it both hits and evicts
    const Ranker cached = Unwrap(Ranker::Create(options));
    const auto ask = [&](uint64_t seed) {
      std::mt19937_64 order(seed);
      for (int call = 0; call < 500; ++call) {
        const size_t i = order() % problems_.size();
        ASSERT_EQ(Spelled(Unwrap(cached.Rank(problems_[i], limits[i]))), limited[i]) << device;
        ASSERT_EQ(Spelled(Unwrap(cached.Rank(problems_[i]))), whole[i]) << device;
      }
    };
    const std::array threads = {std::jthread(ask, 1), std::jthread(ask, 2), std::jthread(ask, 3)};
  }
}

// The count of solutions is a cut from the list, and not a limit in this sense: another limit lets the next one in.
TEST_F(Properties, ATighterLimitNeverAddsASolverNorChangesOne) {
  int removals = 0;
  for (const char* const device : kDevices) {
    const Ranker ranker = Unwrap(Ranker::Create(WithRecords(device)));
    for (const Problem& problem : problems_) {
      Limits limits;
      Ranking looser = Unwrap(ranker.Rank(problem));
      for (int step = 0; step < 6 && !looser.empty(); ++step) {
        Tighten(limits, looser);
        const Ranking cut = Unwrap(ranker.Rank(problem, limits));
        const size_t most = std::exchange(limits.max_solutions, SIZE_MAX);
        const Ranking tighter = Unwrap(ranker.Rank(problem, limits));
        Ranking expected;
        std::ranges::copy_if(looser, std::back_inserter(expected), [&](const Solution& s) { return limits.Allows(s); });
        ASSERT_EQ(Spelled(tighter), Spelled(expected)) << device << " " << FormatKey(problem);
        expected.resize(std::min(most, expected.size()));
        ASSERT_EQ(Spelled(cut), Spelled(expected));
        removals += tighter.size() < looser.size() ? 1 : 0;
        looser = tighter;
      }
    }
  }
  EXPECT_GT(removals, 500);
}

// All the text that the library reads or writes with real numbers in it.
std::string RealsReadAndWritten(const Options& options, std::span<const Problem> problems) {
  const Ranker ranker = Unwrap(Ranker::Create(options));
  std::string text;
  for (const Problem& problem : problems) {
    const Explanation explanation = Unwrap(ranker.Explain(problem));
    text += Spelled(explanation.ranking);
    AppendRecord(text, problem, {explanation.ranking.data(), explanation.ranking.size()});
    for (const SolverTrace& trace : explanation.solvers) {
      for (const NamedValue& seen : trace.rejection.value_or(Rejection()).values) text += seen.value + " ";
    }
  }
  for (const double ms : {1.5e-300, 2.5e-5, 0.25, 1234.5, 1.5e300, -1.5e300}) {
    text += FormatMilliseconds(ms) + FormatEntry({"S", ms, 1'234'567}, Algorithm::kGemm, problems.front());
  }
  return text + FormatBytes(Unwrap(ParseBytes("1.5GiB")));
}

TEST_F(Properties, TheHostsLocaleChangesNothing) {
  folder_.Write("rules/mine.yaml", R"(
format: 1
define: {huge: 1.5e300, tiny: 2.5e-300}
solvers:
  - {name: Mine, id: 1001, algorithm: Direct, needs_compile: false, require: [], estimate: 1234.5 * n}
  - {name: Never, id: 1002, algorithm: Direct, needs_compile: false, require: [order: huge < tiny], estimate: 1})");
  Options options = WithRecords("mi300x");
  options.rule_folders = {folder_.path() + "/rules"};
  const std::span problems = std::span(problems_).first(30);
  const std::string expected = RealsReadAndWritten(options, problems);
  ASSERT_THAT(expected, HasSubstr("1.5e+300 2.5e-300"));

  // Few machines have a German locale compiled.
  if (std::system(absl::StrFormat("localedef -i de_DE -f ISO-8859-1 '%s/de_DE'", folder_.path()).c_str()) != 0) {
    GTEST_SKIP() << "localedef lacks its sources; on Debian they are in the package 'locales'";
  }
  setenv("LOCPATH", folder_.path().c_str(), 1);
  std::locale::global(std::locale("de_DE"));  // which sets C's locale too
  const std::string decimal_sign = std::localeconv()->decimal_point;
  const std::string found = RealsReadAndWritten(options, problems);
  std::locale::global(std::locale::classic());
  ASSERT_EQ(decimal_sign, ",");
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace firstpick

#include "engine/select/store.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "engine/base/testing.h"
#include "engine/io/file.h"

namespace firstpick::select {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Task Numbered(int64_t a, int64_t b = 0) { return {"kernel", "build", "fp16", {a, b}}; }

absl::Status Time(Store& store, const Task& task, const std::string& ms = "1") {
  return store.Add(task, Event::Kind::kTimed, "a", ms);
}

std::optional<double> TimeIn(const Store& store, const Task& task) {
  return store.HistoryOf(task).candidates["a"].TimeMs();
}

std::map<std::string, int64_t> SizesIn(const std::string& folder) {
  std::map<std::string, int64_t> sizes;
  for (const Journal::File& file : Journal(folder).Files()) sizes[file.stem] = file.bytes;
  return sizes;
}

int64_t BytesIn(const std::string& folder) {
  int64_t bytes = 0;
  for (const auto& [stem, size] : SizesIn(folder)) bytes += size;
  return bytes;
}

TEST(StoreTest, KeepsAnyTextAndTheLatestSamples) {
  const ScratchFolder folder;
  const Task odd{"a\tb\nc", "\\", "é \"", {-1, 1 << 30}};
  Store store({folder.path()}), reader({folder.path()});
  for (const char* ms : {"9", "9", "9", "1", "3", "2", "50", "2"}) ASSERT_TRUE(Time(store, odd, ms).ok());
  reader.Refresh();
  EXPECT_THAT(reader.Tasks(), ElementsAre(odd));
  EXPECT_EQ(TimeIn(reader, odd), 2);
}

TEST(StoreTest, PassesOverDamagedAndTornLines) {
  const ScratchFolder folder;
  Store store({folder.path()});
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(Time(store, Numbered(i), "125").ok());
  const std::string path = Unwrap(ListFolder(folder.path())).front();
  std::string text = Unwrap(ReadFile(path, 1000));
  text[text.find("\t125\n") + 1] = '9';
  std::ofstream(path) << text.substr(0, text.size() - 2);
  EXPECT_THAT(Store({folder.path()}).Tasks(), ElementsAre(Numbered(1)));
}

TEST(StoreTest, AddsToALargeStoreWithoutWritingItAgain) {
  const ScratchFolder folder;
  std::vector<std::string> lines;
  for (int i = 0; i < 86'000; ++i) lines.push_back(LineOf(Numbered(i), {1, Event::Kind::kTimed, "a", "1"}));
  ASSERT_TRUE(Journal(folder.path()).Append(lines).ok());
  const auto [large, bytes] = *SizesIn(folder.path()).begin();
  Store store({folder.path()});
  for (int i = 0; i < 200 * 10; ++i) ASSERT_TRUE(Time(store, Numbered(i / 10, 1)).ok());
  EXPECT_EQ(SizesIn(folder.path()).at(large), bytes);
  EXPECT_LT(BytesIn(folder.path()) - bytes, 1'000'000);
}

TEST(StoreTest, StaysWithinItsBytesByDroppingTheOldestAndNoStrangersFile) {
  const ScratchFolder folder;
  const std::string notes = folder.Write("notes.txt", "mine");
  Store store({folder.path(), 20'000});
  for (int i = 0; i < 2000; ++i) {
    ASSERT_TRUE(Time(store, Numbered(i)).ok());
    ASSERT_LE(BytesIn(folder.path()), 20'100);
  }
  const Store reopened({folder.path()});
  EXPECT_EQ(TimeIn(reopened, Numbered(1900)), 1);
  EXPECT_EQ(TimeIn(reopened, Numbered(0)), std::nullopt);
  EXPECT_TRUE(PathExists(notes));
}

TEST(StoreTest, MergingKeepsACrashAndDropsAFinishedTrial) {
  const Events events = {
      {1, Event::Kind::kStarted, "a", "x"}, {2, Event::Kind::kStarted, "a", "y"}, {3, Event::Kind::kEnded, "a", "y"}};
  EXPECT_THAT(Pruned(events, true), ElementsAre(*events.begin()));
  EXPECT_THAT(Pruned(events, false), ElementsAre(*events.begin(), *events.rbegin()));
}

TEST(StoreTest, LosesNothingAmongSixtyFourProcessesThatMergeAndAreKilled) {
  constexpr int kProcesses = 64, kRounds = 3;
  const ScratchFolder folder;
  auto* const kept = static_cast<volatile int*>(
      mmap(nullptr, sizeof(int) * kProcesses * kRounds, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::pair<pid_t, int>> children;
    for (int writer = round * kProcesses; writer < (round + 1) * kProcesses; ++writer) {
      const pid_t child = fork();
      // Each Store starts a file, so that they are merged all the time.
      while (child == 0 && kept[writer] < 8) {
        Store store({folder.path()});
        for (int i = 0; i < 2; ++i) {
          if (!Time(store, Numbered(writer, kept[writer])).ok()) _exit(1);
          kept[writer] = kept[writer] + 1;
        }
      }
      if (child == 0) _exit(0);
      children.emplace_back(child, writer);
    }
    for (const auto& [child, writer] : children) {
      for (int waited = 0; kept[writer] < writer % 8 && waited < 60'000; ++waited) usleep(1000);
      kill(child, SIGKILL);
      int status = 0;
      waitpid(child, &status, 0);
      EXPECT_TRUE(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
    }
  }
  const Store store({folder.path()});
  size_t files_started = 0;
  for (int writer = 0; writer < kProcesses * kRounds; ++writer) {
    for (int i = 0; i < kept[writer]; ++i) EXPECT_EQ(TimeIn(store, Numbered(writer, i)), 1) << writer << ' ' << i;
    files_started += static_cast<size_t>(kept[writer] / 2);
  }
  EXPECT_LT(SizesIn(folder.path()).size(), files_started);
}

TEST(StoreTest, AWriteToAFileThatWasJustMergedAwayIsKept) {
  const ScratchFolder folder;
  Journal writer(folder.path()), merger(folder.path());
  ASSERT_TRUE(writer.Append({"before"}).ok());
  std::vector<std::string> lines;
  const auto collect = [&](std::string_view line) { lines.emplace_back(line); };
  const auto survivors = [&] {
    EXPECT_TRUE(writer.Append({"during"}).ok());
    return std::exchange(lines, {});
  };
  ASSERT_TRUE(merger.Merge(merger.Files(), collect, survivors).ok());
  Journal(folder.path()).ReadNew(collect);
  EXPECT_THAT(lines, ::testing::UnorderedElementsAre("before", "during"));
}

TEST(StoreTest, AFolderThatCannotBeWrittenCostsOnlyTheRemembering) {
  const ScratchFolder folder;
  std::vector<std::string> warnings;
  Store store({.folder = folder.Write("file", "") + "/store", .warn = [&](const auto& w) { warnings.push_back(w); }});
  EXPECT_FALSE(Time(store, Numbered(1)).ok());
  EXPECT_FALSE(Time(store, Numbered(2)).ok());
  EXPECT_EQ(TimeIn(store, Numbered(2)), 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("is not kept")));
}

TEST(StoreTest, AFullDiskLosesNothingThatWasKept) {
  const ScratchFolder folder;
  Store store({folder.path()});
  ASSERT_TRUE(Time(store, Numbered(1)).ok());
  const auto fill = [&] {
    const rlimit tiny{10, 10};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    _exit(!Time(store, Numbered(2)).ok() && TimeIn(store, Numbered(2)) == 1 ? 0 : 1);
  };
  EXPECT_EXIT(fill(), ::testing::ExitedWithCode(0), "");
  EXPECT_THAT(Store({folder.path()}).Tasks(), ElementsAre(Numbered(1)));
  EXPECT_EQ(SizesIn(folder.path()).size(), 1);
}

}  // namespace
}  // namespace firstpick::select

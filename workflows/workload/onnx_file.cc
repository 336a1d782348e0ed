#include "workflows/workload/onnx_file.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/miopen/key.h"

namespace firstpick::workload {
namespace {

constexpr size_t kMostBytes = INT32_MAX;  // of any protocol buffer
constexpr size_t kMostLayersNamed = 8;
constexpr int kNoMemory = 4;  // the reader's status

absl::StatusOr<std::string> FindReader() {
  std::error_code error;
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
  for (const auto& folder : {own, own.parent_path() / "lib/firstpick"}) {
    if (std::string path = folder / "firstpick-read-onnx"; PathExists(path)) return path;
  }
  return absl::UnavailableError(
      absl::StrFormat("firstpick-read-onnx is neither in %s nor in ../lib/firstpick", own.string()));
}

// The source may be packed, or a pipe. A reader that has stopped says why itself.
absl::Status Feed(TextSource& source, FileDescriptor reader) {
  for (size_t total = 0;;) {
    FP_ASSIGN_OR_RETURN(const std::string_view bytes, source.Next());
    total += bytes.size();
    if (std::max(total, static_cast<size_t>(source.bytes().file_bytes())) > kMostBytes) {
      return BadInput("%s: an ONNX file has at most 2 GiB", source.path());
    }
    if (bytes.empty() || send(reader.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0) return absl::OkStatus();
  }
}

absl::StatusOr<std::string> RunReader(TextSource& source, std::vector<std::string> words) {
  FP_ASSIGN_OR_RETURN(const std::string reader, FindReader());
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return SystemError(reader, "connect to");
  FileDescriptor own_end(ends[0]);
  std::optional<FileDescriptor> input(ends[1]);
  const FileDescriptor output(memfd_create("layers", MFD_CLOEXEC));
  words.insert(words.begin(), reader);
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input->get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, reader.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return SystemError(reader, "run", error);
  input.reset();
  const absl::Status fed = Feed(source, std::move(own_end));
  int status = 0;
  if (waitpid(child, &status, 0) != child) return SystemError(reader, "wait for");
  FP_RETURN_IF_ERROR(fed);
  // The kernel kills what it has no memory for.
  if (WIFEXITED(status) ? WEXITSTATUS(status) == kNoMemory : WTERMSIG(status) == SIGKILL) {
    return TooLargeForMemory(source.path());
  }
  if (!WIFEXITED(status)) return BadInput("%s: libonnx failed on it, so it is probably damaged", source.path());

  FP_ASSIGN_OR_RETURN(std::string text, ReadFile(absl::StrFormat("/proc/self/fd/%d", output.get()), kMostBytes));
  if (WEXITSTATUS(status) == 0) return text;
  return text.empty() ? absl::UnavailableError(reader + " failed") : BadInput("%s: %s", source.path(), text);
}

}  // namespace

absl::StatusOr<bool> IsOnnx(TextSource& source, std::span<const std::string> sizes) {
  // The first field is the format's version, and no text starts with a backspace.
  FP_ASSIGN_OR_RETURN(const bool is_onnx, source.StartsWith("\x08"));
  if (!is_onnx && !sizes.empty()) return BadInput("--dim is for an ONNX file, which %s is not", source.path());
  return is_onnx;
}

absl::StatusOr<Log> ReadOnnx(TextSource& source, std::span<const std::string> sizes) {
  FP_ASSIGN_OR_RETURN(const std::string text, RunReader(source, {sizes.begin(), sizes.end()}));
  Log log;
  log.path = source.path();
  log.dynamic_sizes.assign(sizes.begin(), sizes.end());
  std::map<std::string_view, size_t> indices;
  int64_t layers = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = TakeUntil(rest, '\n');
    const std::string_view key = TakeUntil(line, '\t');
    if (key.empty()) {
      log.omissions.emplace_back(line);
      continue;
    }
    FP_ASSIGN_OR_RETURN(const Problem problem, ParseKey(key));
    const auto [entry, added] = indices.emplace(key, log.problems.size());
    ++layers;
    if (added) log.problems.push_back({problem, layers});
    LoggedProblem& logged = log.problems[entry->second];
    ++logged.calls;
    if (logged.layers.size() < kMostLayersNamed) logged.layers.emplace_back(line);
  }
  if (!log.problems.empty()) return log;
  return BadInput("%s: %s", log.path,
                  log.omissions.empty() ? "the network has no convolution or GEMM" : Join(log.omissions, "; "));
}

}  // namespace firstpick::workload

#include "integrations/miopen/farewell.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "absl/strings/str_format.h"
#include "integrations/miopen/process.h"

namespace firstpick::exec {
namespace {

// It leaves the program, which then has no strange child to wait for. An empty line says that all is done.
constexpr const char* kWatcher = R"(trap '' HUP INT QUIT TERM
exec 3<&0
{
  last=
  while IFS= read -r line; do last=$line; done <&3
  [ -n "$last" ] || exit
  "$@" 2>/dev/null
  printf 'firstpick: %s\n' "$last" >&2
} &)";

}  // namespace

void Say(std::string_view message) {
  // Writing to a pipe that has no reader would kill the program.
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  if (poll(&errors, 1, 0) > 0 && (errors.revents & (POLLERR | POLLHUP | POLLNVAL)) != 0) return;
  const std::string line = absl::StrFormat("firstpick: %s\n", message);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

Farewell::Farewell(std::string log, std::vector<std::string> command)
    : log_(std::move(log)), command_(std::move(command)) {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  watcher_.emplace(ends[0]);
  const FileDescriptor theirs(ends[1]);
  std::vector<std::string> words = {"/bin/sh", "-c", kWatcher, "firstpick"};
  words.insert(words.end(), command_.begin(), command_.end());
  RunProgram(words, theirs.get(), true);
}

void Farewell::Update(const std::string& summary) {
  const std::string line = summary + '\n';
  if (watcher_ && summary != summary_) send(watcher_->get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  summary_ = summary;
}

// One append, so processes need no lock.
void Farewell::Log(const std::string& lines) const {
  if (!log_.empty() && !lines.empty()) std::ofstream(log_, std::ios::app) << lines;
}

// Each process of a run writes the page anew from the one log, so the last page has them all.
void Farewell::Finish(const std::string& summary) {
  if (!command_.empty()) {
    const FileDescriptor lock(open(log_.c_str(), O_WRONLY | O_CLOEXEC));
    flock(lock.get(), LOCK_EX);
    if (!RunProgram(command_, -1)) Say(absl::StrFormat("the page is not written; try `firstpick report %s`", log_));
  }
  Update("");
  Say(summary);
}

}  // namespace firstpick::exec

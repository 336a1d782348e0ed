#include "integrations/miopen/inquiry.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/miopen/key.h"
#include "integrations/miopen/process.h"

namespace firstpick::exec {
namespace {

constexpr int kPatienceMs = 30'000;
constexpr int kMostFailures = 2;  // in a row

}  // namespace

bool Inquiry::Process::Start() {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return false;
  socket_.emplace(ends[0]);
  const FileDescriptor theirs(ends[1]);
  return RunProgram(words_, theirs.get());
}

std::optional<std::string> Inquiry::Process::Exchange(const Question& question) {
  if (send(socket_->get(), &question, sizeof question, MSG_NOSIGNAL) < 0) return std::nullopt;
  pollfd reply{socket_->get(), POLLIN, 0};
  while (poll(&reply, 1, kPatienceMs) < 0 && errno == EINTR) continue;
  std::string text(kMostMessageBytes, 0);
  const ssize_t size = recv(socket_->get(), text.data(), text.size(), MSG_DONTWAIT);
  return size > 0 ? std::optional(text.substr(1, static_cast<size_t>(size) - 1)) : std::nullopt;
}

std::optional<std::string> Inquiry::Process::Ask(int device, const miopen::Shape& shape, uint64_t id,
                                                 const std::string& record) {
  const auto question = std::make_unique<Question>(Question{device, shape, id});
  record.copy(question->record.data(), question->record.size() - 1);
  std::optional<std::string> reply = socket_ ? Exchange(*question) : std::nullopt;
  if (!reply && failures_ < kMostFailures && Start()) reply = Exchange(*question);
  failures_ = reply ? 0 : failures_ + 1;
  if (!reply) socket_.reset();
  return reply;
}

std::map<int64_t, std::string> Inquiry::Names(int device, const miopen::Shape& shape) {
  const std::lock_guard lock(mutex_);
  if (names_) return *names_;
  names_.emplace();
  const std::string reply = asker_.Ask(device, shape, 0, "").value_or("");
  for (std::string_view rest = reply; !rest.empty();) {
    const int64_t id = ParseNumber<int64_t>(TakeUntil(rest, ' ')).value_or(0);
    names_->emplace(id, TakeUntil(rest, '\n'));
  }
  return *names_;
}

// The library passes over the names that it does not know.
std::optional<std::vector<uint64_t>> Inquiry::Applicable(int device, const miopen::Shape& shape, const Problem& problem,
                                                         const std::map<std::string, Algorithm>& solvers) {
  std::string record = FormatKey(problem) + '=';
  for (const auto& [name, algorithm] : solvers) {
    // That pass has no such algorithm, and the library would refuse the whole record.
    if (algorithm == Algorithm::kFft && std::get<Convolution>(problem).direction == Direction::kBackwardWeights)
      continue;
    record += FormatEntry({name, 1, 0}, algorithm, problem) + ';';
  }
  record.back() = '\n';
  const std::lock_guard lock(mutex_);
  const std::optional<std::string> reply = asker_.Ask(device, shape, 0, record);
  if (!reply) return std::nullopt;
  std::vector<uint64_t> ids;
  for (std::string_view rest = *reply; !rest.empty();) {
    ids.push_back(ParseNumber<uint64_t>(TakeUntil(rest, '\n')).value_or(0));
  }
  return ids;
}

double Inquiry::Time(int device, const miopen::Shape& shape, uint64_t id) {
  const std::lock_guard lock(mutex_);
  return ParseNumber<double>(stopwatch_.Ask(device, shape, id, "").value_or("")).value_or(0) / 1e6;
}

}  // namespace firstpick::exec

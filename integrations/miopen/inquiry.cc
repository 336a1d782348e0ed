#include "integrations/miopen/inquiry.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <set>

#include "engine/db/entry.h"
#include "engine/miopen/key.h"
#include "integrations/miopen/process.h"

namespace firstpick::exec {
namespace {

constexpr int kPatienceMs = 30'000;
constexpr int kMostFailures = 2;  // in a row

// A library may know a solver by any of its names, and passes over the others.
std::string RecordOf(const Problem& problem, const Ranking& solutions) {
  std::string record = FormatKey(problem) + '=';
  for (const Solution& solution : solutions) {
    std::set<std::string_view> names(solution.solver->aliases.begin(), solution.solver->aliases.end());
    names.insert(solution.solver->name);
    for (const std::string_view name : names)
      record += FormatEntry({name, 1, 0}, solution.solver->algorithm, problem) + ';';
  }
  record.back() = '\n';
  return record;
}

}  // namespace

bool Inquiry::Start() {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return false;
  socket_.emplace(ends[0]);
  const FileDescriptor theirs(ends[1]);
  return RunProgram(words_, theirs.get());
}

std::optional<std::vector<uint64_t>> Inquiry::Exchange(const Question& question) {
  if (send(socket_->get(), &question, sizeof question, MSG_NOSIGNAL) < 0) return std::nullopt;
  pollfd reply{socket_->get(), POLLIN, 0};
  while (poll(&reply, 1, kPatienceMs) < 0 && errno == EINTR) continue;
  std::array<uint64_t, kMostSolvers + 1> words = {};
  if (recv(socket_->get(), words.data(), sizeof words, MSG_DONTWAIT) <= 0) return std::nullopt;
  return std::vector(words.begin() + 1, words.begin() + 1 + std::min(words[0], kMostSolvers));
}

std::optional<std::vector<uint64_t>> Inquiry::Applicable(int device, const Shape& shape, const Problem& problem,
                                                         const Ranking& solutions) {
  const auto question = std::make_unique<Question>(Question{device, shape});
  RecordOf(problem, solutions).copy(question->record.data(), question->record.size() - 1);

  const std::lock_guard lock(mutex_);
  std::optional<std::vector<uint64_t>> ids = socket_ ? Exchange(*question) : std::nullopt;
  if (!ids && failures_ < kMostFailures && Start()) ids = Exchange(*question);
  failures_ = ids ? 0 : failures_ + 1;
  if (!ids) socket_.reset();
  return ids;
}

}  // namespace firstpick::exec

// firstpick-ask-miopen LIBRARY [--stopwatch]: answers questions (inquiry.h says why) on the socket that is its standard
// input.
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "integrations/miopen/device_memory.h"
#include "integrations/miopen/loader.h"
#include "integrations/miopen/question.h"

namespace firstpick::exec {
namespace {

namespace fs = std::filesystem;
using namespace miopen;  // NOLINT(google-build-using-namespace)

// It holds a little of the device's memory, so it does not stay.
constexpr int kIdleMs = 10'000;

class Asker {
 public:
  Asker(const Api& api, fs::path folder) : api_(api), folder_(std::move(folder)) {}

  std::optional<std::string> Answer(const Question& question) {
    Object& handle = handles_[question.device];
    if (api_.set_device(question.device) != kSuccess) return std::nullopt;
    const bool is_new = handle == nullptr;
    if (is_new && api_.create_with_stream(&handle, nullptr) != kSuccess) return std::nullopt;
    const Descriptors descriptors(api_, question.shape);
    if (!descriptors.ok()) return "";
    if (folder_.empty()) return Time(descriptors.On(handle), question.solver);
    if (is_new) {
      ListedSolvers(api_, descriptors.On(handle));
      FindDatabases();
    }
    if (question.record.front() == 0) return Names(descriptors.On(handle));
    for (const fs::path& database : databases_) {
      std::ofstream(database) << question.record.data();
      // Older libraries read the file again if its stamp is in the future, and newer ones if the stamp has changed.
      std::ofstream(database.string() + ".time") << --stamp_;
    }
    std::string reply;
    for (const uint64_t id : ListedSolvers(api_, descriptors.On(handle))) reply += std::to_string(id) + '\n';
    return reply;
  }

 private:
  // The first run loads the kernels.
  std::string Time(const Call& call, uint64_t id) const {
    const auto bytes_of = [&](Object tensor) {
      size_t bytes = 0;
      return api_.get_tensor_bytes(tensor, &bytes) == kSuccess ? bytes : 0;
    };
    const size_t bytes = WorkspaceOf(api_, call, id).value_or(0);
    const DeviceMemory first(api_, bytes_of(call.first)), second(api_, bytes_of(call.second)),
        result(api_, bytes_of(call.result)), workspace(api_, bytes);
    const Buffers buffers{first.get(), second.get(), result.get(), workspace.get(), bytes};
    api_.enable_profiling(call.handle, true);
    float ms = 0;
    const bool timed = buffers.HasTensors() && buffers.UsableBytes() == bytes &&
                       RunById(api_, call, buffers, id) == kSuccess && RunById(api_, call, buffers, id) == kSuccess &&
                       api_.get_kernel_time(call.handle, &ms) == kSuccess;
    return timed ? std::to_string(static_cast<int64_t>(ms * 1e6)) : "";
  }

  // No call gives a solver's name, but the workspace query logs it.
  std::string Names(const Call& call) const {
    constexpr uint64_t kMostIds = 512;
    constexpr std::string_view kBeforeName = "] solver_id = ";
    std::string reply;
    for (uint64_t id = 1; id < kMostIds; ++id) {
      if (int algorithm = 0; api_.get_algorithm(id, &algorithm) != kSuccess) continue;
      std::stringbuf log;
      std::streambuf* const usual = std::cerr.rdbuf(&log);
      WorkspaceOf(api_, call, id);
      std::cerr.rdbuf(usual);
      const std::string text = log.str();
      const size_t found = text.find(kBeforeName), start = found + kBeforeName.size();
      if (found == std::string::npos) continue;
      reply += std::to_string(id) + ' ' + text.substr(start, text.find_first_of(" ,\n", start) - start) + '\n';
    }
    return reply;
  }

  // A user database is named for the build, which no call tells. After a lookup its lock file does.
  void FindDatabases() {
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder_)) {
      const std::string name = file.path().stem();
      const size_t start = name.find("gfx");
      if (file.path().extension() == ".lock" && name.ends_with(".ufdb.txt") && start != std::string::npos) {
        databases_.insert(folder_ / name.substr(start));
      }
    }
  }

  const Api& api_;
  fs::path folder_;  // of its own databases, which a stopwatch does not have
  std::map<int, Object> handles_;
  std::set<fs::path> databases_;
  int64_t stamp_ = INT64_MAX;
};

void UseOwnDatabases(const std::string& folder) {
  for (const char* const variable :
       {"MIOPEN_USER_DB_PATH", "MIOPEN_SYSTEM_DB_PATH", "MIOPEN_CUSTOM_CACHE_DIR", "TMPDIR"}) {
    setenv(variable, folder.c_str(), 1);
  }
  unsetenv("MIOPEN_DEBUG_DISABLE_FIND_DB");
  setenv("MIOPEN_DEBUG_CONV_IMMED_FALLBACK", "0", 1);
  setenv("MIOPEN_LOG_LEVEL", "5", 1);
}

void Serve(const char* miopen_path, const std::string& folder) {
  if (!folder.empty()) UseOwnDatabases(folder);
  void* const library = dlopen(miopen_path, RTLD_LAZY);
  if (library == nullptr) return;
  const Api api([&](const char* name) { return PlainDlsym()(library, name); });
  if (!api.missing.empty()) return;

  Asker asker(api, folder);
  const auto question = std::make_unique<Question>();
  pollfd input{STDIN_FILENO, POLLIN, 0};
  while (poll(&input, 1, kIdleMs) > 0 && recv(input.fd, question.get(), sizeof(Question), 0) == sizeof(Question)) {
    std::optional<std::string> reply = asker.Answer(*question);
    if (!reply) return;
    reply->insert(0, "\n");
    send(input.fd, reply->data(), reply->size(), MSG_NOSIGNAL);
  }
}

}  // namespace
}  // namespace firstpick::exec

int main(int argc, char** argv) {
  if (argc != 2 && (argc != 3 || argv[2] != firstpick::exec::kAsStopwatch)) return 2;
  // It leaves the user's program, so that this has no strange child to wait for and its terminal's signals pass by.
  if (const pid_t child = fork(); child != 0) return child < 0 ? 1 : 0;
  setsid();
  std::error_code error;
  std::string folder;
  if (argc == 2) {
    folder = std::filesystem::temp_directory_path(error) / "firstpick-XXXXXX";
    if (error || mkdtemp(folder.data()) == nullptr) return 1;
  }
  firstpick::exec::Serve(argv[1], folder);
  if (!folder.empty()) std::filesystem::remove_all(folder, error);
  _exit(0);
}

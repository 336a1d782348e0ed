#include "cli/exec.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/output_file.h"
#include "integrations/miopen/variables.h"
#include "output/words.h"

namespace firstpick::cli {
namespace {

namespace fs = std::filesystem;
using Variables = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kLibrary = "libfirstpick_miopen.so";

struct ExecFlags {
  std::string policy = "verify";
  std::string report;
  bool print_env = false;
  bool no_configs = false;
  bool no_calibrate = false;
  std::vector<std::string> misplaced;
  char** program = nullptr;  // ends with a null
};

absl::StatusOr<fs::path> LibraryFolder() {
  std::error_code error;
  const fs::path own = fs::read_symlink("/proc/self/exe", error).parent_path();
  for (const fs::path& folder : {own, own.parent_path() / "lib/firstpick"}) {
    if (fs::exists(folder / kLibrary, error)) return folder;
  }
  return absl::UnavailableError(absl::StrFormat("%s is neither in %s nor in ../lib/firstpick", kLibrary, own.string()));
}

// In front, so that a tracer sees the calls that reach MIOpen, unless AddressSanitizer insists on that place.
void AddToList(Variables& variables, const char* name, const std::string& item) {
  const char* const set = std::getenv(name);
  const std::string list = set != nullptr ? set : "";
  const bool has_item = (':' + list + ':').find(':' + item + ':') != std::string::npos;
  const std::string both = list.find("asan") != std::string::npos ? list + ':' + item : item + ':' + list;
  variables.emplace_back(name, list.empty() ? item : has_item ? list : both);
}

// The page is checked now, since it is written when the run is over.
absl::StatusOr<std::string> PrepareReport(const std::string& page) {
  FP_RETURN_IF_ERROR(CheckOutput({page, FileKind::kPage}));
  std::error_code error;
  const std::string path = fs::absolute(page, error);
  const std::string log = exec::ReportLogOf(path);
  FP_RETURN_IF_ERROR(CheckOutput({log, FileKind::kRunLog}));
  fs::remove(log, error);
  return path;
}

absl::StatusOr<Variables> VariablesFor(const ExecFlags& flags) {
  FP_ASSIGN_OR_RETURN(const fs::path folder, LibraryFolder());
  if (folder.string().find(':') != std::string::npos) {
    return BadInput("a library cannot be preloaded from %s, whose path has a colon", folder.string());
  }
  // LD_PRELOAD is split at spaces too.
  const bool has_space = folder.string().find(' ') != std::string::npos;
  Variables variables;
  if (has_space) AddToList(variables, "LD_LIBRARY_PATH", folder);
  AddToList(variables, "LD_PRELOAD", has_space ? fs::path(kLibrary) : folder / kLibrary);
  variables.emplace_back(exec::kPolicyVariable, flags.policy);
  if (flags.no_calibrate) variables.emplace_back(exec::kCalibrateVariable, "0");
  if (flags.no_configs) variables.emplace_back(exec::kConfigsVariable, "0");
  if (!flags.report.empty()) {
    FP_ASSIGN_OR_RETURN(const std::string page, PrepareReport(flags.report));
    variables.emplace_back(exec::kReportVariable, page);
  }
  return variables;
}

// For a shell, which needs quotes, and for `docker --env-file`, which keeps them and takes a name's last value.
absl::StatusOr<std::string> AsAssignments(const Variables& variables) {
  std::string for_both, for_files;
  for (const auto& [name, value] : variables) {
    if (value.find_first_of("\n\r") != std::string::npos) return BadInput("%s would hold a line break", name);
    const std::string word = output::ShellWord(value);
    for_both += name + '=' + word + '\n';
    if (word != value) for_files += name + '=' + value + '\n';
  }
  if (for_files.empty()) return for_both;
  return for_both + "# A shell skips the rest, which is for readers that keep quotes.\nFIRSTPICK_UNQUOTED=<<\\#\n" +
         for_files + "#\n";
}

// ComfyUI turns MIOpen off on cards newer than RDNA 2, and `exec` would then silently do nothing.
void NoteComfyUi(char** words) {
  const char* const enabled = std::getenv("COMFYUI_ENABLE_MIOPEN");
  if (enabled != nullptr && enabled == std::string_view("1")) return;
  for (; *words != nullptr; ++words) {
    const fs::path script = *words;
    std::error_code error;
    if (script.filename() != "main.py" || !fs::exists(script.parent_path() / "comfy/model_management.py", error))
      continue;
    return PrintNote("on cards newer than RDNA 2, ComfyUI uses MIOpen only if you set COMFYUI_ENABLE_MIOPEN=1");
  }
}

absl::StatusOr<Exit> Exec(const ExecFlags& flags) {
  if (std::ranges::count(exec::kPolicies, flags.policy) == 0) {
    return BadInput("--policy: %s; it is predict, verify or wait",
                    UnknownName("policy", flags.policy, exec::kPolicies));
  }
  const bool has_program = flags.program != nullptr && *flags.program != nullptr;
  if (!flags.misplaced.empty() || (!has_program && !flags.print_env)) {
    return BadInput("name the program after --, as in: firstpick exec -- python train.py");
  }
  FP_ASSIGN_OR_RETURN(const Variables variables, VariablesFor(flags));
  if (flags.print_env) {
    FP_ASSIGN_OR_RETURN(const std::string text, AsAssignments(variables));
    Print(text);
    return Exit::kFine;
  }
  NoteComfyUi(flags.program);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  execvp(flags.program[0], flags.program);
  const int error = errno;
  PrintError(absl::StrFormat("cannot run %s: %s", Quoted(flags.program[0]), std::strerror(error)));
  return static_cast<Exit>(error == ENOENT ? 127 : 126);  // as a shell does
}

}  // namespace

Command ExecCommand(int& argc, char** argv) {
  const auto flags = std::make_shared<ExecFlags>();
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (argc > 1 && argv[1] == std::string_view("exec") && dashes != argv + argc) {
    flags->program = dashes + 1;
    argc = static_cast<int>(dashes - argv);
  }
  return {
      .name = "exec",
      .summary = "Run an unmodified program on firstpick's picks, without Triton's or MIOpen's search.",
      .details =
          "It sets the environment and becomes the program, whose status is its own. It is for Linux; on Windows,\n"
          "use `export`.\n\n"
          "Example:\n"
          "  firstpick exec -- python train.py",
      .flags = {{"PROGRAM", "", "After --, the program and its arguments.", &flags->misplaced},
                {"--policy", "NAME",
                 "verify (the default) runs a pick at once and times its rivals later; wait times them at the first "
                 "call; predict times nothing.",
                 &flags->policy},
                {"--report", "FILE", "At exit, write a page about the run's kernels.", &flags->report},
                {"--no-calibrate", "", "Do not learn this machine's databases in the background.",
                 &flags->no_calibrate},
                {"--no-configs", "", "Give no solver a predicted configuration.", &flags->no_configs},
                {"--print-env", "", "Run nothing, and print the variables as NAME=VALUE.", &flags->print_env}},
      .run = [flags] { return Exec(*flags); }};
}

}  // namespace firstpick::cli

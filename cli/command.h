// A command of the CLI, as data. Only command_line.cc knows the argument parser, which is slow to compile.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick::cli {

// A command's error gives kNoBackend if it is Unavailable, kNoMemory if it is ResourceExhausted, and else kBadInput.
enum class Exit : int { kFine = 0, kFindings = 1, kBadInput = 2, kNoBackend = 3, kNoMemory = 4 };

struct Flag {
  std::string name;        // "--device"; without dashes, a positional argument
  std::string value_name;  // "NAME"; empty for a switch
  std::string help;
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  bool required = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string details = {};  // follows the flags in --help
  std::vector<Flag> flags = {};
  // Owns what the flags point to. A command has either this or subcommands.
  std::function<absl::StatusOr<Exit>()> run = {};
  std::vector<Command> subcommands = {};
};

// Parses the arguments, runs the chosen command, reports its error, and returns the exit status.
int RunCommandLine(const Command& program, int argc, const char* const* argv);

}  // namespace firstpick::cli

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <span>

#include "cli/command.h"
#include "cli/completion.h"
#include "cli/console.h"
#include "cli/versions.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick::cli {
namespace {

void AddFlag(CLI::App& app, const Flag& flag) {
  if (bool* const* const on = std::get_if<bool*>(&flag.target)) {
    app.add_flag(flag.name, **on, flag.help);
    return;
  }
  CLI::Option* option = nullptr;
  if (std::string* const* const text = std::get_if<std::string*>(&flag.target)) {
    option = app.add_option(flag.name, **text, flag.help);
    // The commands take an empty value for an absent flag, and an unset shell variable should not pass for one.
    option->check([](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
    if (flag.name.starts_with('-')) option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  } else {
    option = app.add_option(flag.name, *std::get<std::vector<std::string>*>(flag.target), flag.help);
    // A repeatable flag takes one value each time, and so leaves the positional arguments alone.
    if (flag.name.starts_with('-')) option->allow_extra_args(false);
  }
  option->option_text(flag.value_name.empty() ? " " : flag.value_name)->required(flag.required);
}

// Flags take long to register, so a subcommand gets them only if it is among the arguments.
void Describe(CLI::App& app, const Command& command, std::span<const char* const> arguments) {
  app.footer(command.details);
  for (const Flag& flag : command.flags) AddFlag(app, flag);
  app.require_subcommand(0, 1);
  for (const Command& subcommand : command.subcommands) {
    CLI::App& child = *app.add_subcommand(subcommand.name, subcommand.summary);
    if (std::ranges::count(arguments, subcommand.name) > 0) Describe(child, subcommand, arguments);
  }
}

struct Chosen {
  const Command* command;
  const CLI::App* app;
  std::string words;  // "firstpick db audit"
};

Chosen FindChosen(const Command& program, const CLI::App& app) {
  Chosen chosen{&program, &app, program.name};
  while (!chosen.app->get_subcommands().empty()) {
    chosen.app = chosen.app->get_subcommands().front();
    chosen.command = &*std::ranges::find(chosen.command->subcommands, chosen.app->get_name(), &Command::name);
    chosen.words += " " + chosen.command->name;
  }
  return chosen;
}

std::string DescribeExtra(const Command& command, const std::string& word) {
  std::vector<std::string_view> known;
  if (word.starts_with("--")) {
    for (const Flag& flag : command.flags) known.push_back(flag.name);
    return UnknownName("flag", word, known);
  }
  for (const Command& subcommand : command.subcommands) known.push_back(subcommand.name);
  if (!known.empty()) return UnknownName("command", word, known);
  return "unexpected " + Quoted(word) + "; an argument with spaces, such as a driver command, goes in quotes";
}

Exit Refuse(const Chosen& chosen, std::string_view cause) {
  PrintError(absl::StrFormat("%s\nSee `%s --help`.", cause, chosen.words));
  return Exit::kBadInput;
}

Exit Fail(const absl::Status& status) {
  PrintError(MessageOf(status));
  if (absl::IsResourceExhausted(status)) return Exit::kNoMemory;
  return absl::IsUnavailable(status) ? Exit::kNoBackend : Exit::kBadInput;
}

int OutOfMemory() {
  std::fflush(stdout);
  std::fputs("firstpick: error: out of memory\n", stderr);  // allocates nothing
  return static_cast<int>(Exit::kNoMemory);
}

Exit ParseAndRun(const Command& program, int argc, const char* const* argv) {
  if (argc > 1 && argv[1] == kCompleteWord) {
    for (const std::string& word : Complete(program, {argv + 2, argv + argc})) Print(word + "\n");
    return FlushOutput().ok() ? Exit::kFine : Exit::kBadInput;
  }
  CLI::App app(program.summary, program.name);
  app.get_formatter()->column_width(28);
  Describe(app, program, {argv, argv + argc});
  app.set_version_flag("--version", DescribeVersions, "Print the versions of the program, its models and its formats");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Exit::kFine;
  } catch (const CLI::ParseError& error) {
    const Chosen chosen = FindChosen(program, app);
    const std::vector<std::string> extras = app.remaining(true);
    return Refuse(chosen, extras.empty() ? error.what() : DescribeExtra(*chosen.command, extras.front()));
  }

  const Chosen chosen = FindChosen(program, app);
  if (!chosen.command->run) {
    std::cerr << chosen.app->help();
    return Exit::kBadInput;
  }
  absl::StatusOr<Exit> result = chosen.command->run();
  if (const absl::Status written = FlushOutput(); result.ok() && !written.ok()) result = written;
  if (result.ok()) return *result;
  return Fail(result.status());
}

}  // namespace

int RunCommandLine(const Command& program, int argc, const char* const* argv) {
  // An exception would not do: Abseil's tables crash if their growth throws, and libraries turn it into other errors.
  std::set_new_handler([] { std::_Exit(OutOfMemory()); });
  try {
    return static_cast<int>(ParseAndRun(program, argc, argv));
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const absl::BadStatusOrAccess& failure) {
    // Ranking a valid problem fails only for lack of memory, so some callers take its value unasked.
    return static_cast<int>(Fail(failure.status()));
  }
}

}  // namespace firstpick::cli

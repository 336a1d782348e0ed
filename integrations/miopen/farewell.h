// The line and the page that end a run. A process that a signal ends, as Ctrl-C does even in Python, runs nothing at
// exit, so a small watcher outside it knows the latest line and stands ready to do both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/io/file.h"

namespace firstpick::exec {

// Writes one line to standard error, if anyone is reading it.
void Say(std::string_view message);

// Not safe for concurrent use.
class Farewell {
 public:
  // `command` writes the page from the log. Both are empty if no page is wanted.
  Farewell(std::string log, std::vector<std::string> command);

  void Update(const std::string& summary);
  void Log(const std::string& lines) const;
  // For a forked child, which the watcher must not wait for.
  void LetGo() { watcher_.reset(); }
  // Does it all now, and sends the watcher away.
  void Finish(const std::string& summary);

 private:
  std::string log_;
  std::vector<std::string> command_;
  std::optional<FileDescriptor> watcher_;
  std::string summary_;
};

}  // namespace firstpick::exec

// Usage: pack_yaml OUT FILE...
// The build step behind embedded_yaml.

#include <iostream>
#include <span>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/yaml.h"

namespace firstpick {
namespace {

absl::Status Pack(std::span<char* const> arguments) {
  if (arguments.size() < 2) return BadInput("usage: pack_yaml OUT FILE...");
  std::vector<Document> documents;
  for (const char* const path : arguments.subspan(2)) {
    FP_ASSIGN_OR_RETURN(Document document, ReadYaml(path));
    // Built as another workspace's dependency, the files lie under external/NAME/.
    if (std::string_view rest = path; ConsumePrefix(rest, "external/")) {
      TakeUntil(rest, '/');
      document.path = rest;
    }
    documents.push_back(std::move(document));
  }
  return WriteFileAtomically(arguments[1], PackDocuments(documents));
}

}  // namespace
}  // namespace firstpick

int main(int argc, char** argv) {
  const absl::Status status = firstpick::Pack({argv, static_cast<size_t>(argc)});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

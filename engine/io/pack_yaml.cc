// Usage: pack_yaml OUT FILE...
// The build step behind embedded_yaml. It links as little as it can, since all that embeds YAML waits for it.

#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/yaml.h"

namespace firstpick {
namespace {

absl::Status Pack(std::span<char* const> arguments) {
  if (arguments.size() < 2) return BadInput("usage: pack_yaml OUT FILE...");
  std::vector<Document> documents;
  for (const char* const path : arguments.subspan(2)) {
    std::ostringstream text;
    if (!(text << std::ifstream(path).rdbuf())) return BadInput("%s: cannot read", path);
    FP_ASSIGN_OR_RETURN(Document document, ParseYaml(path, text.view()));
    // Built as another workspace's dependency, the files lie under external/NAME/.
    if (std::string_view rest = path; ConsumePrefix(rest, "external/")) {
      TakeUntil(rest, '/');
      document.path = rest;
    }
    documents.push_back(std::move(document));
  }
  std::ofstream out(arguments[1], std::ios::binary);
  return out << PackDocuments(documents) << std::flush ? absl::OkStatus() : BadInput("%s: cannot write", arguments[1]);
}

}  // namespace
}  // namespace firstpick

int main(int argc, char** argv) {
  const absl::Status status = firstpick::Pack({argv, static_cast<size_t>(argc)});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

// Reads YAML into a Document.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/base/document.h"

namespace firstpick {

// Refuses duplicate keys, a second document, nesting beyond 32 levels, over a million values, and aliases that expand
// past 64 MiB. It is in the target `yaml_file`.
absl::StatusOr<Document> ParseYaml(std::string path, std::string_view text);

// As ParseYaml, for a file of at most 4 MiB.
absl::StatusOr<Document> ReadYaml(const std::string& path);

}  // namespace firstpick

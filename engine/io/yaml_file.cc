// Apart from yaml.cc, so that pack_yaml links no reader of files.

#include "engine/base/status.h"
#include "engine/io/text_source.h"
#include "engine/io/yaml.h"

namespace firstpick {

absl::StatusOr<Document> ReadYaml(const std::string& path) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kRuleFileLimits));
  FP_ASSIGN_OR_RETURN(const std::string text, source.ReadAll());
  return ParseYaml(path, WithoutByteOrderMark(text));
}

}  // namespace firstpick

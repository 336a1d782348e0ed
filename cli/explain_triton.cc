#include "cli/explain_triton.h"

#include "absl/strings/str_split.h"
#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/output_file.h"
#include "engine/miopen/environment.h"
#include "output/triton_keys.h"

namespace firstpick::cli {

absl::StatusOr<Exit> ExplainTriton(const std::string& kernels, bool json, const std::string& page) {
  const std::string cache = Environment::OfThisProcess().CacheFolder();
  const std::vector<std::string> parts = absl::StrSplit(kernels == "all" ? "" : kernels, ',');
  const std::vector<triton::RecordedKey> keys = triton::ReadRecordedKeys(cache, parts);
  if (keys.empty()) {
    return BadInput("the cache folder %s has no Triton kernel%s; a program under `firstpick exec` records its own",
                    Quoted(cache), kernels == "all" ? "" : " whose name holds " + Quoted(kernels));
  }
  if (!page.empty()) FP_RETURN_IF_ERROR(WriteOutput({page, FileKind::kPage}, output::TritonKeysAsPage(keys)));
  Print(json ? output::TritonKeysAsJson(keys) : output::TritonKeysAsText(keys));
  return Exit::kFine;
}

}  // namespace firstpick::cli

// The text of a file as a stream of UTF-8, whatever it was saved as.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/input_limits.h"

namespace firstpick {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Gives what is ready, up to `size` bytes, and waits only if nothing is; 0 means the end.
  virtual absl::StatusOr<size_t> Read(char* buffer, size_t size) = 0;
};

// Opens `path` ("-" is standard input). The first bytes tell whether to unpack bzip2, to convert UTF-16 and to drop
// a byte-order mark. A damaged or cut archive gives the text before the damage, then a DataLoss error.
// Passing a limit is an InvalidArgument error, which comes at once if the file's size foretells it.
absl::StatusOr<std::unique_ptr<ByteSource>> OpenText(const std::string& path,
                                                     const InputLimits& limits = kStreamLimits);

// Whether a file that starts so is neither an archive nor UTF-16.
bool IsPlainText(std::string_view bytes);

}  // namespace firstpick

// The text of a file as a stream of UTF-8, whatever it was saved as.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace firstpick {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Gives what is ready, up to `size` bytes, and waits only if nothing is; 0 means the end.
  virtual absl::StatusOr<size_t> Read(char* buffer, size_t size) = 0;
};

// Opens `path` ("-" is standard input). The first bytes tell whether to unpack bzip2, to convert UTF-16 and to drop
// a byte-order mark. A damaged or cut archive gives the text before the damage, then a DataLoss error.
absl::StatusOr<std::unique_ptr<ByteSource>> OpenText(const std::string& path);

}  // namespace firstpick

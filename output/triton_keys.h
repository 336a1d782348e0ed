// What this machine knows of Triton's kernels: each key's configurations, their times, and why one has won.
#pragma once

#include <span>
#include <string>

#include "integrations/triton/records.h"

namespace firstpick::output {

std::string TritonKeysAsText(std::span<const triton::RecordedKey> keys);
std::string TritonKeysAsJson(std::span<const triton::RecordedKey> keys);
std::string TritonKeysAsPage(std::span<const triton::RecordedKey> keys);

}  // namespace firstpick::output

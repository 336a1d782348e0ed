#include "engine/base/md5.h"

#include <md5.h>

#include <array>
#include <cstdint>

namespace firstpick {

std::string Md5Hex(std::string_view text) {
  std::array<char, MD5_DIGEST_STRING_LENGTH> hex{};
  return MD5Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), hex.data());
}

}  // namespace firstpick

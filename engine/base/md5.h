// MD5 (RFC 1321), because MIOpen names its lock files by it. It is no protection against anything.
#pragma once

#include <string>
#include <string_view>

namespace firstpick {

std::string Md5Hex(std::string_view text);

}  // namespace firstpick

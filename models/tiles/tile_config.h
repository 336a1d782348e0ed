// A tiled kernel's configurations, such as those of Triton's autotuner, and the device that they are for.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace firstpick {

struct TileDevice {
  std::string name;
  std::string architecture;
  int units = 0;
  int warp_size = 0;
  int max_threads = 0;       // of one program
  int64_t shared_bytes = 0;  // that one program may have
};

struct TileConfig {
  double Count(const std::string& count) const { return counts.contains(count) ? counts.at(count) : 0; }
  double Parameter(const std::string& parameter, double otherwise) const {
    return parameters.contains(parameter) ? parameters.at(parameter) : otherwise;
  }

  std::string name;  // "BK=32,BV=64,num_ctas=1,num_stages=3,num_warps=4"
  std::map<std::string, double> parameters;
  // What one program does, as firstpick_triton/work.py counts it; once compiled, also `registers`, `spills` and
  // `shared`. Any may be absent.
  std::map<std::string, double> counts;
};

}  // namespace firstpick

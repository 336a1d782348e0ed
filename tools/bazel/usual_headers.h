// Headers that most files include. They are compiled once, which nearly halves a build.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"

#ifdef FIRSTPICK_TEST
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#endif

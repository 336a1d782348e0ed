#include "firstpick/output/json.h"

#include <cmath>
#include <random>
#include <vector>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"

namespace firstpick {
namespace {

template <typename Item>
std::string AsArray(const std::vector<Item>& items) {
  std::string out;
  JsonWriter(out).Array(items);
  return out;
}

TEST(Json, NumbersHaveSevenDigits) {
  EXPECT_EQ(AsArray<double>({0, 1, 186, 0.0215, 0.99999999, 9999999.9, -2.5, 1e-9, NAN}),
            "[0,1,186,0.0215,1,10000000,-2.5,1e-09,null]\n");
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const double number = std::pow(10, std::uniform_real_distribution(-6.0, 9.0)(random));
    ASSERT_EQ(AsArray<double>({number}), absl::StrFormat("[%.7g]\n", number));
  }
}

TEST(Json, TextStaysText) {
  EXPECT_EQ(AsArray<std::string>({"a<1>", "\"\\\n", "\xC3\xA9\xFF"}),
            "[\"a<1>\",\"\\\"\\\\\\n\",\"\xC3\xA9\xEF\xBF\xBD\"]\n");
  const std::string lengthy(5000, 'x');
  EXPECT_EQ(AsArray<std::string>({"a", lengthy, "b"}), "[\"a\",\"" + lengthy + "\",\"b\"]\n");
}

}  // namespace
}  // namespace firstpick

#include "engine/io/json.h"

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

TEST(Json, AnyByteIsEscapedWhereverItStands) {
  for (int byte = 0; byte <= UINT8_MAX; ++byte) {
    const std::string alone = AsArray<std::string>({std::string(1, static_cast<char>(byte))});
    const std::string escaped = alone.substr(2, alone.size() - 5);
    for (size_t place = 0; place < 17; ++place) {
      const std::string before(place, 'a'), after(16 - place, 'b');
      ASSERT_EQ(AsArray<std::string>({before + static_cast<char>(byte) + after}),
                "[\"" + before + escaped + after + "\"]\n");
    }
  }
}

TEST(Json, ShortNumbersLoseNoZero) {
  for (const double power : {1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6}) {
    for (const double leading : {1.0, 1.000001, 1.02, 9.9999994, 9.9999996}) {
      EXPECT_EQ(AsArray<double>({leading * power}),
                absl::StrFormat("[%.8g]\n", std::stod(absl::StrFormat("%.7g", leading * power))));
    }
  }
}

TEST(Json, ANumberMayFallAnywhereInALongLine) {
  for (size_t length = 2000; length < 2060; ++length) {
    const std::string text(length, 'x');
    std::string out;
    JsonWriter json(out);
    json.Object([&] {
      json.Field("a", text);
      json.Field("b", 0.0001234567);
      json.Field("c", INT64_MIN);
    });
    ASSERT_EQ(out, absl::StrFormat(R"({"a":"%s","b":0.0001234567,"c":-9223372036854775808})"
                                   "\n",
                                   text));
  }
}

TEST(Json, AnyByteIsEscapedAtAnyPlace) {
  for (size_t length = 1; length <= 18; ++length) {
    for (size_t place = 0; place < length; ++place) {
      for (int byte = 0; byte <= UINT8_MAX; ++byte) {
        const std::string text = std::string(length, 'x').replace(place, 1, 1, static_cast<char>(byte));
        const std::string alone = AsArray<std::string>({text.substr(place, 1)});
        const std::string escaped = alone.substr(2, alone.size() - 5);
        ASSERT_EQ(AsArray<std::string>({text}), "[\"" + std::string(text).replace(place, 1, escaped) + "\"]\n");
      }
    }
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

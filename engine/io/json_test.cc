#include "engine/io/json.h"

#include <cmath>
#include <vector>

#include "engine/base/real_text.h"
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
  EXPECT_EQ(AsArray<double>({0, 1, 186, 0.0215, 0.99999999, -2.5, 1e-9, NAN}), "[0,1,186,0.0215,1,-2.5,1e-09,null]\n");
}

TEST(Json, NumbersOfEverySizeReadAsPrintfHasThem) {
  std::vector<double> numbers = {1e-4, 0.00099999996, 999999.96, 1e6, 100, 0.5, 123456.7};
  for (double number = 1e-5; number < 1e8; number *= 1.0137) numbers.push_back(number);
  std::string expected;
  for (const double number : numbers) expected += (expected.empty() ? "[" : ",") + FormatReal(number, 7);
  EXPECT_EQ(AsArray(numbers), expected + "]\n");
}

TEST(Json, NestsAndEndsItsLine) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Key("a").Objects(std::vector{1, 2}, [&](int number) { json.Field("odd", number == 1); });
    json.Field("b", std::optional<int>());
    json.Field("c", INT64_MIN);
  });
  EXPECT_EQ(out, "{\"a\":[{\"odd\":true},{\"odd\":false}],\"b\":null,\"c\":-9223372036854775808}\n");
}

TEST(Json, TextStaysText) {
  EXPECT_EQ(AsArray<std::string>({"a<1>", "\"\\\n", "\xC3\xA9\xFF"}),
            "[\"a<1>\",\"\\\"\\\\\\n\",\"\xC3\xA9\xEF\xBF\xBD\"]\n");
}

}  // namespace
}  // namespace firstpick

// Writes JSON into a string as it goes, so that a report of any size streams. nlohmann's library spells the strings;
// its documents take four times as long for a line of `rank --json --batch`, as benchmarks/text_bench.cc shows.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace firstpick {

class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  // Writes an object whose fields `fill` writes; at the top level, a line.
  template <typename Fill>
  void Object(const Fill& fill) {
    Open('{');
    fill();
    Close('}');
  }
  // Writes an array with `write(item)` for each item.
  template <typename Range, typename Write>
  void Array(const Range& items, const Write& write) {
    Open('[');
    for (const auto& item : items) write(item);
    Close(']');
  }
  template <typename Range>
  void Array(const Range& items) {
    Array(items, [&](const auto& item) { Value(item); });
  }
  // Writes an array of objects with the fields that `fill(item)` writes.
  template <typename Range, typename Fill>
  void Objects(const Range& items, const Fill& fill) {
    Array(items, [&](const auto& item) { Object([&] { fill(item); }); });
  }

  // `name` needs no escaping.
  JsonWriter& Key(std::string_view name);
  template <typename Type>
  void Field(std::string_view name, const Type& value) {
    Key(name).Value(value);
  }

  void Value(std::string_view text);  // bytes that are not UTF-8 become U+FFFD
  void Value(double number);          // seven digits; null if it is not finite
  void Value(std::same_as<bool> auto truth) { Start(truth ? "true" : "false"); }
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  void Value(Integer number) {
    WriteInteger(std::conditional_t<std::signed_integral<Integer>, int64_t, uint64_t>{number});
  }
  template <typename Type>
  void Value(const std::optional<Type>& value) {
    value ? Value(*value) : Start("null");
  }

 private:
  void Open(char bracket);
  void Close(char bracket);
  // Begins a key or a value.
  void Start(std::string_view text);
  void Put(std::string_view text);
  void Flush();
  template <typename Integer>
  void WriteInteger(Integer number);

  std::string& out_;
  // Appending each piece to `out_` would take most of a batch's time. It has them all once the top level is closed.
  std::array<char, 1024> held_;
  size_t held_bytes_ = 0;
  int depth_ = 0;
  bool needs_comma_ = false;
};

}  // namespace firstpick

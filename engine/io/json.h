// Writes JSON straight into a string, since `rank --batch` has microseconds for a line. Keys keep their order.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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
  [[gnu::always_inline]] JsonWriter& Key(std::string_view name) {
    Start("\"", name, "\":");
    needs_comma_ = false;
    return *this;
  }
  template <typename Type>
  [[gnu::always_inline]] void Field(std::string_view name, const Type& value) {
    Key(name).Value(value);
  }

  void Value(std::string_view text);  // bytes that are not UTF-8 become U+FFFD
  void Value(double number);          // seven digits; null if it is not finite
  template <std::integral Integer>
  void Value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      Start(number ? "true" : "false");
    } else {
      WriteInteger(static_cast<int64_t>(number));
    }
  }
  template <typename Type>
  void Value(const std::optional<Type>& value) {
    value ? Value(*value) : Start("null");
  }

 private:
  void Open(char bracket);
  void Close(char bracket);
  // Begins a key or a value.
  template <typename... Texts>
  [[gnu::always_inline]] void Start(const Texts&... texts) {
    std::exchange(needs_comma_, true) ? Put(",", texts...) : Put(texts...);
  }
  // Inlined, a short literal is a store or two.
  template <typename... Texts>
  [[gnu::always_inline]] void Put(const Texts&... texts) {
    const size_t size = (std::string_view(texts).size() + ...);
    if (size > buffer_.size() - used_) return Flush({texts...});
    char* next = buffer_.data() + std::exchange(used_, used_ + size);
    ((next += std::string_view(texts).copy(next, size)), ...);
  }
  void Flush(std::initializer_list<std::string_view> then);
  // A number is written in place, between these.
  char* StartNumber();
  void EndNumber(const char* end);
  void WriteInteger(int64_t number);

  std::string& out_;
  std::array<char, 2048> buffer_;  // ahead of `out_` until the outermost value closes
  size_t used_ = 0;
  int depth_ = 0;
  bool needs_comma_ = false;
};

}  // namespace firstpick

// Little-endian numbers and length-prefixed strings, for the binary formats.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace firstpick {

static_assert(std::endian::native == std::endian::little);

class ByteWriter {
 public:
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  void Put(Number value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void PutCount(size_t count) { Put(static_cast<uint32_t>(count)); }
  void PutRaw(std::string_view bytes) { bytes_ += bytes; }
  void PutString(std::string_view text) {
    PutCount(text.size());
    PutRaw(text);
  }
  void AlignTo(size_t multiple) { bytes_.append((multiple - bytes_.size() % multiple) % multiple, '\0'); }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Reading past the end gives zeros and clears ok(), so that a parser can check once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  // A number, or an array of them.
  template <typename Numbers>
    requires std::is_arithmetic_v<Numbers> || std::is_arithmetic_v<typename Numbers::value_type>
  Numbers Get() {
    static_assert(std::is_trivially_copyable_v<Numbers>);
    Numbers value{};
    const std::string_view raw = GetRaw(sizeof value);
    if (raw.size() == sizeof value) std::memcpy(&value, raw.data(), raw.size());
    return value;
  }
  // The length of a list whose items take a byte or more, so never more than the bytes left.
  size_t GetCount() {
    const size_t count = Get<uint32_t>();
    ok_ = ok_ && count <= bytes_.size() - position_;
    return ok_ ? count : 0;
  }
  std::string_view GetRaw(size_t size) {
    ok_ = ok_ && size <= bytes_.size() - position_;
    if (!ok_) return {};
    position_ += size;
    return bytes_.substr(position_ - size, size);
  }
  std::string_view GetString() { return GetRaw(GetCount()); }
  void AlignTo(size_t multiple) { GetRaw((multiple - position_ % multiple) % multiple); }

  bool ok() const { return ok_; }
  bool at_end() const { return position_ == bytes_.size(); }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
  bool ok_ = true;
};

}  // namespace firstpick

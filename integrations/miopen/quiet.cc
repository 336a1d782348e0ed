#include "integrations/miopen/quiet.h"

#include <iostream>
#include <streambuf>

namespace firstpick::exec {
namespace {

thread_local int quiet_scopes = 0;

// Stays under std::cerr once it is there, since another thread may be writing through it at any time.
class QuietFilter final : public std::streambuf {
 public:
  QuietFilter() : next_(std::cerr.rdbuf()) {}

  void Install() {
    if (next_ != nullptr && std::cerr.rdbuf() == next_) std::cerr.rdbuf(this);
  }

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    return quiet_scopes > 0 ? size : next_->sputn(text, size);
  }
  int_type overflow(int_type c) override {
    const bool dropped = quiet_scopes > 0 || c == traits_type::eof();
    return dropped ? traits_type::not_eof(c) : next_->sputc(traits_type::to_char_type(c));
  }
  int sync() override { return next_->pubsync(); }

  std::streambuf* next_;
};

}  // namespace

Quiet::Quiet() {
  [[maybe_unused]] static QuietFilter* const filter = [] {
    auto* const made = new QuietFilter;
    made->Install();
    return made;
  }();
  ++quiet_scopes;
}

Quiet::~Quiet() { --quiet_scopes; }

}  // namespace firstpick::exec

// A library that is loaded at run time, so that the plugin links none and suits several versions of each.
#pragma once

#include <initializer_list>
#include <string>

namespace firstpick::hip {

// It stays loaded: GPU runtimes do not survive being unloaded. Failures are plugin::Failure(FP_UNAVAILABLE).
class SharedLibrary {
 public:
  // The first of `names` that the process already has, since the caller's buffers belong to that one. Otherwise the
  // first that loads, from the search path and then from `folder`.
  SharedLibrary(std::initializer_list<const char*> names, const char* folder);

  bool Has(const std::string& symbol) const;

  template <typename Function>
  void Bind(Function*& function, const std::string& symbol) const {
    function = reinterpret_cast<Function*>(Find(symbol));
  }

 private:
  void* Find(const std::string& symbol) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace firstpick::hip

// A library that is loaded at run time: a plugin, or a runtime that a plugin must not link since its version varies.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace firstpick::plugin {

// It stays loaded: GPU runtimes do not survive being unloaded. Failures are Failure(FP_UNAVAILABLE).
class SharedLibrary {
 public:
  // The first of `names` that the process already has, since the caller's buffers belong to that one. Otherwise the
  // first that loads, from the search path and then from `folders`.
  SharedLibrary(std::initializer_list<const char*> names, const std::vector<std::string>& folders = {});

  bool Has(const std::string& symbol) const;

  template <typename Function>
  Function* Find(const std::string& symbol) const {
    return reinterpret_cast<Function*>(AddressOf(symbol));
  }

  template <typename Function>
  void Bind(Function*& function, const std::string& symbol) const {
    function = Find<Function>(symbol);
  }

 private:
  void* AddressOf(const std::string& symbol) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace firstpick::plugin

#include "backends/abi/shared_library.h"

#include <dlfcn.h>

#include "backends/abi/plugin.h"

namespace firstpick::plugin {

SharedLibrary::SharedLibrary(std::initializer_list<const char*> names, const std::vector<std::string>& folders) {
  std::string errors;
  const auto open = [&](const std::string& prefix, int flags, bool report) {
    for (const char* name : names) {
      name_ = prefix + name;
      handle_ = dlopen(name_.c_str(), RTLD_NOW | RTLD_LOCAL | flags);
      if (handle_ != nullptr) return true;
      const char* const error = dlerror();
      if (!report || error == nullptr) continue;
      // The loader's message says why a library that exists does not load. For a missing one, the name is enough.
      const bool absent = !folders.empty() && std::string_view(error).starts_with(name_ + ": cannot open");
      errors.append(errors.empty() ? "" : ", ").append(absent ? name : error);
    }
    return false;
  };
  if (open("", RTLD_NOLOAD, false) || open("", 0, true)) return;
  for (const std::string& folder : folders) {
    if (open(folder + "/", 0, false)) return;
  }
  throw Failure(FP_UNAVAILABLE, "cannot load " + errors);
}

bool SharedLibrary::Has(const std::string& symbol) const { return dlsym(handle_, symbol.c_str()) != nullptr; }

void* SharedLibrary::AddressOf(const std::string& symbol) const {
  if (void* const address = dlsym(handle_, symbol.c_str())) return address;
  throw Failure(FP_UNAVAILABLE, name_ + " has no " + symbol);
}

}  // namespace firstpick::plugin

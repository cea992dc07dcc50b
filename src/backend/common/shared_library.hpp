// A library that is too heavy, or too often absent, to link: it is opened when first needed.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace tercet::impl {

// It is never unloaded, so its functions outlive this object.
class SharedLibrary {
 public:
  // Opens the first of the files that loads. `purpose` names the library in messages, as in
  // "cuBLAS, which multiplies matrices".
  SharedLibrary(std::string_view purpose, std::initializer_list<std::string> files) {
    std::string reasons;
    for (const std::string& file : files) {
      handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) {
        file_ = file;
        return;
      }
      reasons += reasons.empty() ? ": " : "; ";
      reasons += dlerror();
    }
    throw Error(Fault::runtime, "cannot load " + std::string(purpose) + reasons);
  }

  // Never null.
  template <class Function>
  Function* find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error(Fault::runtime, file_ + " has no function " + name);
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_ = nullptr;
  std::string file_;
};

}  // namespace tercet::impl

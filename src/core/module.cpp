#include "core/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "core/fail.hpp"
#include "interface_digest.hpp"

namespace tercet::impl {
namespace {

// Found while the library loads: its path may be relative, and the program may change directory.
const std::filesystem::path* const library_folder = [] {
  Dl_info info{};
  std::error_code ignored;
  dladdr(reinterpret_cast<const void*>(&load_module), &info);
  const char* file = info.dli_fname != nullptr ? info.dli_fname : "";
  return new std::filesystem::path(std::filesystem::canonical(file, ignored).parent_path());
}();

// The loader maps a file that is cut short without complaint, and the process dies on reading past
// its end. Linkers put the table of sections last.
bool is_cut_short(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  ElfW(Ehdr) header{};
  stream.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!stream || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return false;
  const auto size = static_cast<std::size_t>(stream.seekg(0, std::ios::end).tellg());
  return size < header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
}

}  // namespace

Drivers load_module(std::string_view backend) {
  if (library_folder->empty()) fail(Fault::runtime, "the library cannot find its own folder");
  const std::string file = *library_folder / fmt::format("libtercet-{}.so", backend);
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) {
    fail(Fault::runtime, "this build leaves it out (there is no {})", file);
  }

  if (is_cut_short(file)) fail(Fault::runtime, "its module does not load: {} is cut short", file);

  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(Fault::runtime, "its module does not load: {}", dlerror());

  const auto* module = static_cast<const Module*>(dlsym(library, "tercet_module"));
  if (module == nullptr || module->interface_digest != std::string_view(kInterfaceDigest)) {
    fail(Fault::runtime, "{} belongs to another build of Tercet", file);
  }
  return module->find_drivers();
}

}  // namespace tercet::impl

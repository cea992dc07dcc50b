// NumPy's files: .npy holds one array, and .npz holds named ones. A file's content says which it
// is, whatever its name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/npy.h"

namespace tercet {

/// In the order of the file. The names are UTF-8.
using NamedArrays = std::vector<std::pair<std::string, Array>>;

struct LoadOptions {
  Device device = {};
};

struct SaveOptions {
  bool compress = false;
};

namespace detail {

/// C would see only the part before a null character.
inline const char* whole_name(const char* function, const std::string& name) {
  if (name.find('\0') == std::string::npos) return name.c_str();
  throw Error(ErrorKind::value, std::string(function) + ": the name that starts '" +
                                    name.substr(0, name.find('\0')) + "' has a null character");
}

inline tercet_load_options load_options(const LoadOptions& options) {
  tercet_load_options raw = defaults(tercet_load_options_init);
  raw.device = options.device.handle();
  return raw;
}

inline tercet_save_options save_options(const SaveOptions& options) {
  tercet_save_options raw = defaults(tercet_save_options_init);
  raw.compress = options.compress;
  return raw;
}

}  // namespace detail

/// Reads a .npy file as a row-major array.
inline Array load(const std::filesystem::path& path, const LoadOptions& options = {}) {
  const tercet_load_options raw = detail::load_options(options);
  return detail::make_array(tercet_load, path.c_str(), &raw);
}

/// Reads a file of either kind. A .npy file gives one array, whose name is empty.
inline NamedArrays load_all(const std::filesystem::path& path, const LoadOptions& options = {}) {
  const tercet_load_options raw = detail::load_options(options);
  detail::Reference<tercet_named_arrays, tercet_named_arrays_retain, tercet_named_arrays_release>
      loaded;
  detail::check(tercet_load_all(path.c_str(), &raw, loaded.address()));

  const std::int64_t count = detail::query(tercet_named_arrays_get_info, loaded.get()).count;
  NamedArrays arrays;
  for (std::int64_t position = 0; position < count; ++position) {
    const char* name = nullptr;
    Array array = detail::make_array(tercet_named_arrays_at, loaded.get(), position, &name);
    arrays.emplace_back(name, std::move(array));
  }
  return arrays;
}

/// Writes a .npy file. No extension is added to the path, and a file that is already there is
/// replaced only once the new one is whole.
inline void save(const std::filesystem::path& path, const Array& x) {
  detail::check(tercet_save(path.c_str(), x.handle(), nullptr));
}

/// Writes an .npz file in the same way: `save("a.npz", {{"x", x}, {"y", y}})`.
inline void save(const std::filesystem::path& path, const NamedArrays& arrays,
                 const SaveOptions& options = {}) {
  std::vector<const char*> names;
  std::vector<const tercet_array*> handles;
  for (const auto& [name, array] : arrays) {
    names.push_back(detail::whole_name("save", name));
    handles.push_back(array.handle());
  }
  const tercet_save_options raw = detail::save_options(options);
  detail::check(
      tercet_save_all(path.c_str(), names.data(), handles.data(), std::ssize(arrays), &raw));
}

}  // namespace tercet

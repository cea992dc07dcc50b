// Loading and saving NumPy's files. An .npz file is a ZIP archive of .npy files.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

struct NamedArray {
  std::string name;
  Array array;
};

struct FileContents {
  bool is_archive;  // If not, there is one array, whose name is empty.
  std::vector<NamedArray> arrays;
};

// Refuses an archive.
Array load(const std::filesystem::path& path, Device& device);
FileContents load_all(const std::filesystem::path& path, Device& device);

void save(const std::filesystem::path& path, const Array& x);
void save_all(const std::filesystem::path& path, std::span<const NamedArray> arrays, bool compress);

}  // namespace tercet::impl

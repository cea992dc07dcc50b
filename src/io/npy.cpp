#include "io/npy.hpp"

#include <memory>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "core/fail.hpp"
#include "io/file.hpp"
#include "io/npy_bytes.hpp"
#include "io/zip_reader.hpp"
#include "io/zip_writer.hpp"

namespace tercet::impl {
namespace {

constexpr std::string_view kEntrySuffix = ".npy";
constexpr std::size_t kWriteBufferBytes = 256 << 10;

bool is_archive(const File& file) {
  const std::string head = peek(file.get(), 4);
  if (head.empty()) fail(Fault::value, "the file is empty");
  return is_zip(head);
}

std::string_view array_name(std::string_view entry_name) {
  if (entry_name.ends_with(kEntrySuffix)) entry_name.remove_suffix(kEntrySuffix.size());
  return entry_name;
}

template <class Entry>
void check_names_differ(const std::vector<Entry>& entries) {
  std::unordered_set<std::string_view> seen;
  for (const Entry& entry : entries) {
    const std::string_view name = array_name(entry.name);
    if (!seen.insert(name).second) fail(Fault::value, "two arrays are named '{}'", name);
  }
}

Array read_single(const File& file, Device& device) {
  FileBytes bytes(file.get());
  return read_npy(bytes, device);
}

std::vector<NamedArray> read_archive(File file, Device& device) {
  ZipReader archive(std::move(file));
  check_names_differ(archive.entries());
  std::vector<NamedArray> arrays;
  for (const ZipReader::Entry& entry : archive.entries()) {
    archive.read(entry, [&](ByteSource& bytes) {
      arrays.push_back({std::string(array_name(entry.name)), read_npy(bytes, device)});
    });
  }
  return arrays;
}

}  // namespace

Array load(const std::filesystem::path& path, Device& device) {
  return naming_file("read", path, [&] {
    const File file = open_for_reading(path);
    if (is_archive(file)) fail(Fault::value, "it is an archive of named arrays; use load_all");
    return read_single(file, device);
  });
}

FileContents load_all(const std::filesystem::path& path, Device& device) {
  return naming_file("read", path, [&]() -> FileContents {
    File file = open_for_reading(path);
    if (!is_archive(file))
      return {.is_archive = false, .arrays = {{"", read_single(file, device)}}};
    return {.is_archive = true, .arrays = read_archive(std::move(file), device)};
  });
}

void save(const std::filesystem::path& path, const Array& x) {
  naming_file("write", path, [&] {
    NpyBytes bytes(x);
    std::vector<std::byte> buffer(kWriteBufferBytes);
    PendingFile file(path);
    while (const std::size_t count = bytes.read_some(buffer)) {
      write_bytes(file.stream(), std::span(buffer).first(count));
    }
    file.commit();
  });
}

void save_all(const std::filesystem::path& path, std::span<const NamedArray> arrays,
              bool compress) {
  naming_file("write", path, [&] {
    std::vector<ZipInput> inputs;
    for (const auto& [name, array] : arrays) {
      inputs.push_back({name + std::string(kEntrySuffix), std::make_unique<NpyBytes>(array)});
    }
    check_names_differ(inputs);
    PendingFile file(path);
    write_zip(file.stream(), inputs, compress);
    file.commit();
  });
}

}  // namespace tercet::impl

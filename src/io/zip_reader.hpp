#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/byte_source.hpp"
#include "io/file.hpp"
#include "io/zip_archive.hpp"

namespace tercet::impl {

// Whether a file that starts with these bytes, four or more, is a ZIP archive.
bool is_zip(std::string_view head);

class ZipReader {
 public:
  struct Entry {
    std::string name;  // UTF-8.
    std::uint64_t index;
    std::int64_t size;
  };

  // Refuses an archive whose entries claim more than a file of its length can hold.
  explicit ZipReader(File file);

  // In the archive's order, without folders.
  const std::vector<Entry>& entries() const { return entries_; }

  // Verifies the entry's checksum afterwards, however little of it `consume` has read.
  void read(const Entry& entry, const std::function<void(ByteSource&)>& consume);

 private:
  ZipArchive archive_;
  std::vector<Entry> entries_;
};

}  // namespace tercet::impl

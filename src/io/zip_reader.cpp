#include "io/zip_reader.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>

#include "core/fail.hpp"

namespace tercet::impl {
namespace {

// zlib counts in 32 bits.
constexpr std::size_t kLongestRead = 1 << 20;

class EntryBytes final : public ByteSource {
 public:
  EntryBytes(zip_t* archive, const ZipReader::Entry& entry)
      : file_(zip_fopen_index(archive, entry.index, 0), zip_fclose), size_(entry.size) {
    if (file_ == nullptr) fail_with(*zip_get_error(archive));
  }

  std::int64_t size() const override { return size_; }

  std::size_t read_some(std::span<std::byte> buffer) override {
    const zip_int64_t count =
        zip_fread(file_.get(), buffer.data(), std::min(buffer.size(), kLongestRead));
    if (count < 0) fail_with(*zip_file_get_error(file_.get()));
    return count;
  }

  // libzip compares the checksum only when a read meets the end.
  void skip_to_end() {
    std::array<std::byte, 4096> ignored;
    while (read_some(ignored) > 0) {
    }
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::int64_t size_;
};

// `room` is how much of the file no earlier entry has claimed.
void check_entry(const zip_stat_t& entry, std::uint64_t room) {
  if (entry.encryption_method != ZIP_EM_NONE) fail(Fault::value, "it is encrypted");
  if (entry.comp_method != ZIP_CM_STORE && entry.comp_method != ZIP_CM_DEFLATE) {
    fail(Fault::value, "it is compressed by method {}, not by deflate", entry.comp_method);
  }
  const std::uint64_t ratio = entry.comp_method == ZIP_CM_DEFLATE ? kGreatestDeflateRatio : 1;
  if (entry.comp_size > room || entry.size / ratio > entry.comp_size) {
    fail(Fault::value, "it claims {} bytes, which is more than the file holds",
         std::max(entry.size, entry.comp_size));
  }
}

template <class Body>
void naming_entry(std::string_view name, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    fail(error.fault(), "entry '{}': {}", name, error.what());
  }
}

}  // namespace

// The first starts an entry, and the second an archive that has none.
bool is_zip(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

ZipReader::ZipReader(File file) {
  std::uint64_t room = length_of(file.get());
  zip_source_t* source = zip_source_filep_create(file.get(), 0, -1, nullptr);
  if (source != nullptr) std::ignore = file.release();  // The source closes it.
  archive_ = open_zip(source, ZIP_RDONLY);

  const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < count; ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive_.get(), index, 0, &entry) != 0) {
      fail_with(*zip_get_error(archive_.get()));
    }
    if (entry.size == 0 && std::string_view(entry.name).ends_with('/')) continue;
    naming_entry(entry.name, [&] { check_entry(entry, room); });
    room -= entry.comp_size;
    entries_.push_back({entry.name, entry.index, static_cast<std::int64_t>(entry.size)});
  }
}

void ZipReader::read(const Entry& entry, const std::function<void(ByteSource&)>& consume) {
  naming_entry(entry.name, [&] {
    EntryBytes bytes(archive_.get(), entry);
    consume(bytes);
    bytes.skip_to_end();
  });
}

}  // namespace tercet::impl

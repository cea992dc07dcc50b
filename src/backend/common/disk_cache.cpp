#include "backend/common/disk_cache.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <tuple>
#include <vector>

namespace tercet::impl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".kernel";
constexpr std::uintmax_t kMostBytes = 512 << 20;
constexpr std::size_t kDigestSize = 16;

// FNV-1a.
std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

fs::path setting(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

// Empty if there is to be no cache.
fs::path cache_folder() {
  if (fs::path chosen = setting("TERCET_KERNEL_CACHE"); !chosen.empty()) {
    return chosen == "off" ? fs::path() : chosen;
  }
  if (const fs::path base = setting("XDG_CACHE_HOME"); base.is_absolute()) return base / "tercet";
  const fs::path home = setting("HOME");
  return home.is_absolute() ? home / ".cache/tercet" : fs::path();
}

fs::path file_for(std::string_view key) { return cache_folder() / digest(key).append(kSuffix); }

std::string heading(std::string_view key) { return fmt::format("\n{}\n{}", key.size(), key); }

// Removes the oldest files until the rest are within the limit. Others may be doing the same.
void trim(const fs::path& folder) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().string().find(kSuffix) != kDigestSize) continue;
    const std::uintmax_t size = entry->file_size(error);
    if (!error) files.emplace_back(entry->last_write_time(error), size, entry->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > kMostBytes) fs::remove(path, error);
  }
}

}  // namespace

bool keeps_binaries() { return !cache_folder().empty(); }

bool has_chosen_folder() { return keeps_binaries() && !setting("TERCET_KERNEL_CACHE").empty(); }

std::optional<std::string> load_binary(std::string_view key) {
  if (!keeps_binaries()) return std::nullopt;
  const fs::path path = file_for(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size < kDigestSize || size > kMostBytes) return std::nullopt;
  std::string contents(size, '\0');
  std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents));

  const std::string_view checked = std::string_view(contents).substr(kDigestSize);
  const std::string expected = heading(key);
  if (!contents.starts_with(digest(checked)) || !checked.starts_with(expected)) return std::nullopt;
  return std::string(checked.substr(expected.size()));
}

void store_binary(std::string_view key, std::string_view binary) {
  if (!keeps_binaries()) return;
  const fs::path path = file_for(key);
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return;
  close(descriptor);

  const std::string checked = heading(key).append(binary);
  std::ofstream file(temporary, std::ios::binary);
  file << digest(checked) << checked;
  file.close();
  if (file) fs::rename(temporary, path, error);
  if (!file || error) fs::remove(temporary, error);

  // Listing the folder is slow once it is full, so one store in sixteen does it.
  if (digest(key).back() == '0') trim(path.parent_path());
}

}  // namespace tercet::impl

// A changed ZIP archive fails its checksums, which would hide all that lies behind them.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <span>
#include <vector>

namespace tercet::fuzz {

// Mends the entries that are stored without compression. The offsets are those of PKWARE's
// APPNOTE.TXT, 4.3.7 and 4.3.12.
inline std::vector<std::uint8_t> with_checksums_mended(std::span<const std::uint8_t> archive) {
  constexpr std::size_t kCentralSignature = 0x02014b50, kCentralSize = 46, kLocalSize = 30;
  std::vector<std::uint8_t> bytes(archive.begin(), archive.end());
  const auto read = [&](std::size_t at, int width) {
    std::size_t value = 0;
    for (int byte = 0; byte < width; ++byte) value |= std::size_t{bytes[at + byte]} << (8 * byte);
    return value;
  };
  for (std::size_t entry = 0; entry + kCentralSize <= bytes.size(); ++entry) {
    if (read(entry, 4) != kCentralSignature || read(entry + 10, 2) != 0) continue;
    const std::size_t size = read(entry + 20, 4), local = read(entry + 42, 4);
    if (local + kLocalSize > bytes.size()) continue;
    const std::size_t start = local + kLocalSize + read(local + 26, 2) + read(local + 28, 2);
    if (start + size > bytes.size()) continue;
    const auto checksum = crc32_z(0, bytes.data() + start, size);
    for (int byte = 0; byte < 4; ++byte) {
      bytes[entry + 16 + byte] = bytes[local + 14 + byte] = checksum >> (8 * byte);
    }
  }
  return bytes;
}

}  // namespace tercet::fuzz

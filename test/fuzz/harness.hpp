// What the fuzzers share. They go through the public API, and abort on whatever it must not do.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tercet/tercet.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace tercet::fuzz {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what);
  std::abort();
}

// The path of a file in memory, which holds these bytes until the next call.
inline std::string file_of(std::span<const std::uint8_t> bytes) {
  static const int file = memfd_create("input", 0);
  require(
      ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "cannot write the input");
  return "/proc/self/fd/" + std::to_string(file);
}

// Touches every element.
inline std::vector<std::byte> bytes_of(const Array& x) {
  std::vector<std::byte> bytes(x.size() * dtype_size(x.dtype()));
  x.to_host(bytes);
  return bytes;
}

// A small file must never be blamed on the machine, and its refusal must say which file it was.
template <class Read>
void expect_read_or_refused(std::span<const std::uint8_t> bytes, const Read& read) {
  const std::string path = file_of(bytes);
  try {
    read(path);
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::value || error.kind() == ErrorKind::type, error.what());
    require(std::string_view(error.what()).find(path) != std::string_view::npos, error.what());
  }
}

}  // namespace tercet::fuzz

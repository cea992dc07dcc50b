#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "io/byte_source.hpp"

namespace tercet::impl {

struct ZipInput {
  std::string name;  // UTF-8, and unlike the others.
  std::unique_ptr<ByteSource> bytes;
};

// Writes an archive into an empty file, reading the inputs one after another. It holds no date of
// its own, so the same inputs give the same bytes.
void write_zip(std::FILE* file, std::span<const ZipInput> inputs, bool compress);

}  // namespace tercet::impl

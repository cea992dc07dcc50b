// The header of a .npy file: a magic string, a version, a length, and a Python dictionary.
// numpy.lib.format defines it. Everything here works on bytes alone, and trusts none of them.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/dims.hpp"
#include "base/dtype.hpp"

namespace tercet::impl {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// This much of any header tells its size.
inline constexpr std::int64_t kNpyPrefixSize = 12;

struct NpyHeader {
  DType dtype;
  std::endian byte_order;
  bool is_fortran_order;
  Dims shape;  // Small enough that its bytes can be counted.
};

// The size of the whole header that starts with these bytes: at least kNpyPrefixSize.
std::int64_t npy_header_size(std::string_view prefix);

NpyHeader parse_npy_header(std::string_view bytes);

// For row-major data in the host's byte order, byte for byte as NumPy writes it.
std::string make_npy_header(DType dtype, const Dims& shape);

}  // namespace tercet::impl

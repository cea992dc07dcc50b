// The files that numpy/make.py writes with NumPy, and the arrays that they hold.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "io/fixtures.hpp"
#include "support/dtypes.hpp"
#include "tercet/npy.hpp"
#include "tercet/view.hpp"

namespace tercet::test {

inline std::filesystem::path numpy_file(const std::string& name) {
  return std::filesystem::path(TERCET_IO_TESTS) / "numpy" / name;
}

inline std::string numpy_bytes(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(numpy_file(name), std::ios::binary).rdbuf();
  return bytes.str();
}

inline std::string name_of(DType dtype) { return std::string(dtype_name(dtype)); }

inline Array sample(DType dtype) {
  constexpr std::array kValues{-70, -33, 0, 41, 78, 115};
  if (dtype != complex64 && dtype != complex128) return astype(asarray(kValues, {2, 3}), dtype);
  std::vector<std::complex<double>> values;
  values.reserve(kValues.size());
  for (const int value : kValues) values.emplace_back(value, value + 1);
  return astype(asarray(values, {2, 3}), dtype);
}

inline NamedArrays sample_of_each_dtype() {
  NamedArrays arrays;
  for (const DType dtype : kAllDTypes) arrays.emplace_back(name_of(dtype), sample(dtype));
  return arrays;
}

// 0, 1, 2 and so on, as int32.
inline Array counting(const Shape& shape) {
  std::vector<std::int32_t> values(empty(shape, uint8).size());
  std::iota(values.begin(), values.end(), 0);
  return asarray(values, shape);
}

// An array or a list of them, in a form that can be compared bit for bit.
inline auto contents(const Array& x) {
  std::vector<std::uint8_t> bytes(x.size() * dtype_size(x.dtype()));
  x.to_host(std::as_writable_bytes(std::span(bytes)));
  return std::tuple(name_of(x.dtype()), x.shape(), bytes);
}

inline auto contents(const NamedArrays& arrays) {
  std::vector<std::pair<std::string, decltype(contents(Array()))>> all;
  for (const auto& [name, array] : arrays) all.emplace_back(name, contents(array));
  return all;
}

}  // namespace tercet::test

#include "support/dtypes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace tercet::test {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Format {
  int bits;
  int fraction_bits;  // Zero for an integer.
  bool is_signed;

  int bias() const { return (1 << (bits - fraction_bits - 2)) - 1; }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (bits - 1); }
  std::uint64_t hidden_bit() const { return std::uint64_t{1} << fraction_bits; }
  std::uint64_t infinity_bits() const { return sign_bit() - hidden_bit(); }

  // Subnormals share the exponent of the smallest normal number.
  int exponent_of(Number value) const { return std::max(std::ilogb(value), 1 - bias()); }
};

// In the order of the dtypes' numbers.
constexpr std::array<Format, kAllDTypes.size()> kFormats{{
    {8, 0, false},  // bool
    {8, 0, true},
    {16, 0, true},
    {32, 0, true},
    {64, 0, true},  // signed
    {8, 0, false},
    {16, 0, false},
    {32, 0, false},
    {64, 0, false},  // unsigned
    {16, 10, true},
    {16, 7, true},
    {32, 23, true},
    {64, 52, true},  // real
    {32, 23, true},
    {64, 52, true},  // complex
}};

const Format& format_of(DType dtype) { return kFormats.at(static_cast<std::size_t>(dtype)); }

Number decode_float(const Format& format, std::uint64_t word) {
  if (format.bits == 64) return std::bit_cast<double>(word);
  if (format.bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(word));
  const double sign = (word & format.sign_bit()) != 0 ? -1 : 1;
  const std::uint64_t magnitude = word & (format.sign_bit() - 1);
  if (magnitude > format.infinity_bits()) return std::copysign(kNaN, sign);
  if (magnitude == format.infinity_bits()) return sign * kInfinity;
  const auto exponent = static_cast<int>(magnitude >> format.fraction_bits);
  const std::uint64_t steps =
      magnitude % format.hidden_bit() + (exponent > 0 ? format.hidden_bit() : 0);
  return sign * std::ldexp(static_cast<double>(steps),
                           std::max(exponent, 1) - format.bias() - format.fraction_bits);
}

std::uint64_t encode_float(const Format& format, Number value) {
  if (format.bits == 64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (format.bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const std::uint64_t sign = std::signbit(value) ? format.sign_bit() : 0;
  if (std::isnan(value)) return sign | format.infinity_bits() | format.hidden_bit() / 2;
  if (std::isinf(value)) return sign | format.infinity_bits();
  const int exponent = format.exponent_of(value);
  const auto steps = static_cast<std::uint64_t>(
      std::llrint(std::ldexp(std::abs(value), format.fraction_bits - exponent)));
  // Adding the steps lets the hidden bit, and a carry out of the fraction, raise the exponent.
  const std::uint64_t magnitude = (exponent + format.bias() - 1) * format.hidden_bit() + steps;
  return sign | std::min(magnitude, format.infinity_bits());
}

std::uint64_t encode_integer(DType dtype, Number value) {
  if (dtype == bool_) return value != 0 ? 1 : 0;
  if (std::isnan(value)) return 0;
  value = std::clamp(value, lowest(dtype), highest(dtype));
  return value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                   : static_cast<std::uint64_t>(value);
}

}  // namespace

bool is_integer(DType dtype) { return dtype != bool_ && format_of(dtype).fraction_bits == 0; }
bool is_complex(DType dtype) { return dtype == complex64 || dtype == complex128; }

Number lowest(DType dtype) {
  if (!format_of(dtype).is_signed) return 0;
  return is_integer(dtype) ? -highest(dtype) - 1 : -highest(dtype);
}

Number highest(DType dtype) {
  if (dtype == bool_) return 1;
  const Format& format = format_of(dtype);
  if (format.fraction_bits > 0) return decode_float(format, format.infinity_bits() - 1);
  return format.sign_bit() - 1 + (format.is_signed ? 0 : format.sign_bit());
}

Number spacing(DType dtype, Number value) {
  const Format& format = format_of(dtype);
  if (format.fraction_bits == 0) return 1;
  return std::ldexp(1.0, format.exponent_of(value) - format.fraction_bits);
}

double working_epsilon(DType dtype) {
  return static_cast<double>(spacing(dtype == float64 ? float64 : float32, 1));
}

Number decode(DType dtype, const std::byte* bytes) {
  const Format& format = format_of(dtype);
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, format.bits / 8);
  if (format.fraction_bits > 0) return decode_float(format, word);
  const bool is_negative = format.is_signed && (word & format.sign_bit()) != 0;
  return is_negative ? word - Number{2} * format.sign_bit() : word;
}

void encode(DType dtype, Number value, std::byte* bytes) {
  const Format& format = format_of(dtype);
  const std::uint64_t word =
      format.fraction_bits > 0 ? encode_float(format, value) : encode_integer(dtype, value);
  std::memcpy(bytes, &word, format.bits / 8);
}

}  // namespace tercet::test

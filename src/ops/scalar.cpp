#include "ops/scalar.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "backend/common/encoding.hpp"
#include "core/fail.hpp"

namespace tercet::impl {
namespace {

Number number_of(DType dtype, const ElementBytes& bytes) {
  return decode({bytes[0], bytes[1]}, size_of(dtype), encoding_of(dtype));
}

}  // namespace

Scalar::Scalar(double value) : dtype_(DType::float64), bytes_{double_bits(value), 0} {}

Scalar::Scalar(Complex<double> value)
    : dtype_(DType::complex128), bytes_(std::bit_cast<ElementBytes>(value)) {}

bool Scalar::fits(DType dtype) const {
  if (!is(dtype, kInteger)) return true;
  const bool is_signed = is(dtype, kSigned);
  const int bits = 8 * size_of(dtype) - (is_signed ? 1 : 0);
  const Number number = number_of(dtype_, bytes_);
  if (!number.is_integer) {
    const double whole = std::trunc(number.real), limit = std::ldexp(1, bits);
    return whole < limit && whole >= (is_signed ? -limit : 0);
  }
  if (number.is_negative)
    return is_signed && std::cmp_less_equal(std::bit_width(~number.integer), bits);
  return std::cmp_less_equal(std::bit_width(number.integer), bits);
}

ElementBytes Scalar::as(DType dtype) const {
  if (is(dtype_, kComplex) && is(dtype, kOrdered)) {
    fail(Fault::type, "converting {} to {} would drop the imaginary part", text(), dtype);
  }
  if (!fits(dtype)) fail(Fault::value, "{} is out of range for {}", text(), dtype);
  const int size = size_of(dtype);
  const Bits bits = encode(number_of(dtype_, bytes_), size, encoding_of(dtype));
  if (size == 16) return {bits.low, bits.high};
  return {bits.low & (~std::uint64_t{0} >> (64 - 8 * size)), 0};
}

double Scalar::real() const {
  return bits_double(encode_real(number_of(dtype_, bytes_), sizeof(double), kAsFloat));
}

double Scalar::imaginary() const { return number_of(dtype_, bytes_).imaginary; }

std::string Scalar::text() const {
  switch (about(dtype_).kind) {
    case kSigned: return std::to_string(static_cast<std::int64_t>(bytes_[0]));
    case kReal: return fmt::format("{}", real());
    case kComplex: return fmt::format("{}{:+}j", real(), imaginary());
    default: return std::to_string(bytes_[0]);
  }
}

}  // namespace tercet::impl

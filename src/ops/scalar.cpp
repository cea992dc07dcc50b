#include "ops/scalar.hpp"

#include <bit>
#include <cmath>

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
  if (!is(dtype_, kFloating)) return whole() >= lowest_of(dtype) && whole() <= highest_of(dtype);
  const double truncated = std::trunc(real());
  return truncated >= static_cast<double>(lowest_of(dtype)) &&
         truncated < static_cast<double>(highest_of(dtype) + 1);
}

Whole Scalar::whole() const {
  return dtype_ == DType::int64 ? Whole{static_cast<std::int64_t>(bytes_[0])} : Whole{bytes_[0]};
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

#include "ops/promotion.hpp"

#include <utility>

namespace tercet::impl {
namespace {

int level_of(DType dtype) {
  if (is(dtype, kFloating)) return is(dtype, kReal) ? 2 : 3;
  return is(dtype, kInteger) ? 1 : 0;
}

DType wider_of(DType a, DType b) { return size_of(a) >= size_of(b) ? a : b; }

DType promote_integers(DType a, DType b) {
  if (about(a).kind == about(b).kind) return wider_of(a, b);
  if (is(a, kUnsigned)) std::swap(a, b);
  switch (b) {
    case DType::uint8: return wider_of(a, DType::int16);
    case DType::uint16: return wider_of(a, DType::int32);
    case DType::uint32: return DType::int64;
    default: return DType::float64;
  }
}

}  // namespace

DType promote(DType a, DType b) {
  if (a == b) return a;
  if (level_of(a) < level_of(b)) std::swap(a, b);
  if (b == DType::bool_) return a;
  if (is(a, kInteger)) return promote_integers(a, b);
  if (size_of(b) == 1) return a;  // Every float holds every byte.
  const DType part = wider_of(real_for(part_of(a)), real_for(part_of(floating_for(b))));
  return is(a, kComplex) ? complex_for(part) : part;
}

DType promote_with_scalar(DType array, DType scalar) {
  if (level_of(scalar) <= level_of(array)) return array;
  if (is(scalar, kInteger)) return scalar;
  return is(scalar, kReal) ? floating_for(array) : complex_for(floating_for(array));
}

DType floating_for(DType dtype) {
  if (is(dtype, kFloating)) return dtype;
  return size_of(dtype) <= 2 ? DType::float32 : DType::float64;
}

DType default_for(DType scalar) {
  if (!is(scalar, kFloating)) return scalar;
  return is(scalar, kReal) ? DType::float32 : DType::complex64;
}

}  // namespace tercet::impl

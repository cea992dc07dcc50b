#include "ops/elementwise.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/expression.hpp"
#include "ops/promotion.hpp"

namespace tercet::impl {
namespace {

using Operands = std::span<const Operand>;

std::string_view name_of(Operands operands, std::size_t position) {
  constexpr std::array<std::string_view, 3> kNames{"condition", "x1", "x2"};
  return operands.size() == 1 ? "x" : kNames[position + kNames.size() - operands.size()];
}

Device& common_device(Operands operands) {
  const auto first = std::ranges::find_if(operands, &Operand::array);
  if (first == operands.end())
    fail(Fault::type, "an operand must be an array, but all are scalars");
  for (std::size_t at = 0; at < operands.size(); ++at) {
    if (const Array* array = operands[at].array()) {
      check_same_device(name_of(operands, first - operands.begin()), *first->array(),
                        name_of(operands, at), *array);
    }
  }
  return first->array()->device();
}

DType computing_dtype(const FunctionInfo& function, Operands operands) {
  if (function.rule == Rule::logical) return DType::bool_;
  const DType promoted = result_type(operands.subspan(function.rule == Rule::selection ? 1 : 0));
  check_kinds(operands.size() == 1 ? "x" : "x1 and x2 together", promoted, function.kinds);
  return function.rule == Rule::floating ? floating_for(promoted) : promoted;
}

Array call(Function function, Operands operands) {
  const FunctionInfo& info = about(function);
  Device& device = common_device(operands);
  const DType dtype = computing_dtype(info, operands);
  std::vector<Array> arrays;
  arrays.reserve(operands.size());
  Dims shape;
  for (const Operand& operand : operands) {
    const bool is_condition = info.rule == Rule::selection && arrays.empty();
    arrays.push_back(operand.as_array(is_condition ? DType::bool_ : dtype, device));
    shape = broadcast_shapes(shape, arrays.back().shape());
  }
  return combine({.kind = Step::Kind::call, .function = function, .dtype = dtype}, arrays, shape);
}

Array call(Function function, std::initializer_list<Operand> operands) {
  return call(function, Operands(operands));
}

bool is_integer_array(const Operand& operand) {
  return operand.array() != nullptr && is(operand.array()->dtype(), kInteger);
}

// Some integers have no dtype in common. This gives two arrays that compare as they do.
std::optional<std::array<Array, 2>> stand_ins(const Operand& a, const Operand& b) {
  if (!is_integer_array(a)) return std::nullopt;
  const Array& x = *a.array();
  if (b.array() == nullptr) {
    if (!is(b.scalar().dtype(), kInteger) || b.scalar().fits(x.dtype())) return std::nullopt;
    return {{constant({}, x.shape(), DType::int8, x.device()),
             Operand(b.scalar().real() < 0 ? -1 : 1).as_array(DType::int8, x.device())}};
  }
  if (!is(x.dtype(), kSigned) || b.array()->dtype() != DType::uint64) return std::nullopt;
  common_device({{a, b}});
  const Array is_negative = call(Function::less, {x, 0});
  return {{cast(call(Function::maximum, {x, 0}), DType::uint64),
           call(Function::where, {is_negative, 1, b})}};
}

Array compare(Function function, const Operand& a, const Operand& b) {
  if (const auto pair = stand_ins(a, b)) return call(function, {(*pair)[0], (*pair)[1]});
  if (const auto pair = stand_ins(b, a)) return call(function, {(*pair)[1], (*pair)[0]});
  return call(function, {a, b});
}

// Squares are quicker as products. Other whole powers of complex numbers are more exact so.
std::optional<Array> power_by_products(const Operand& base, const Operand& exponent) {
  constexpr double kMostFactors = 100;
  if (base.array() == nullptr || exponent.array() != nullptr ||
      !is(exponent.scalar().dtype(), kOrdered)) {
    return std::nullopt;
  }
  const double power = exponent.scalar().real();
  const DType dtype = result_type({{base, exponent}});
  const bool is_few = power == std::trunc(power) && power != 0 && std::abs(power) <= kMostFactors;
  if (power != 2 && !(is(dtype, kComplex) && is_few)) return std::nullopt;

  const auto factors = static_cast<unsigned>(std::abs(power));
  const Array x = cast(*base.array(), dtype);
  Array product = x;
  for (unsigned bit = std::bit_floor(factors) / 2; bit != 0; bit /= 2) {
    product = call(Function::square, {product});
    if ((factors & bit) != 0) product = call(Function::multiply, {product, x});
  }
  return power < 0 ? call(Function::reciprocal, {product}) : product;
}

// Integers in another dtype, at its nearest end if they are past its range.
Array saturated(Array integers, DType dtype) {
  const DType own = integers.dtype();
  if (is(own, kInteger) && lowest_of(own) < lowest_of(dtype)) {
    integers = call(Function::maximum, {integers, Scalar::of(lowest_of(dtype))});
  }
  if (is(own, kInteger) && highest_of(own) > highest_of(dtype)) {
    integers = call(Function::minimum, {integers, Scalar::of(highest_of(dtype))});
  }
  return cast(integers, dtype);
}

// `outward` is the side of the dtype's range beyond which the limit has no effect.
Array limited(const Array& x, Function function, const char* name, const Operand& limit,
              int outward) {
  const Array* array = limit.array();
  const DType dtype = array != nullptr ? array->dtype() : limit.scalar().dtype();
  check_kinds(name, dtype, is(x.dtype(), kReal) ? kNotComplex : kWhole);
  if (array != nullptr) {
    check_same_device("x", x, name, *array);
    if (is(x.dtype(), kInteger)) return call(function, {x, saturated(*array, x.dtype())});
  } else if (!limit.scalar().fits(x.dtype()) && limit.scalar().real() * outward > 0) {
    return x;
  }
  return cast(call(function, {x, limit}), x.dtype());
}

}  // namespace

Array Operand::as_array(DType dtype, Device& device) const {
  return array_ != nullptr ? *array_ : constant(scalar_.as(dtype), {}, dtype, device);
}

DType result_type(std::span<const Operand> operands) {
  std::optional<DType> dtype;
  for (const Operand& operand : operands) {
    if (const Array* array = operand.array()) {
      dtype = promote(dtype.value_or(array->dtype()), array->dtype());
    }
  }
  constexpr auto kWiderThanInt64 = static_cast<Kinds>(kUnsigned | kFloating);
  const bool has_array = dtype.has_value();
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) continue;
    const DType kind = operand.scalar().dtype();
    if (!dtype || (!has_array && !is(*dtype, kFloating) && is(kind, kWiderThanInt64))) {
      dtype = default_for(kind);
    } else {
      dtype = promote_with_scalar(*dtype, kind);
    }
  }
  if (!dtype) fail(Fault::value, "there must be at least one operand");
  return *dtype;
}

Array apply(Function function, std::initializer_list<Operand> operands) {
  const Operands given(operands);
  if (about(function).rule == Rule::truth && given.size() == 2) {
    return compare(function, given[0], given[1]);
  }
  if (function == Function::pow) {
    if (std::optional<Array> power = power_by_products(given[0], given[1]))
      return *std::move(power);
  }
  return call(function, given);
}

Array cast(const Array& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  check_convertible(x.dtype(), dtype);
  return combine({.kind = Step::Kind::cast, .dtype = dtype}, {&x, 1}, x.shape());
}

Array clip(const Array& x, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  check_ordered("x", x);
  const Array raised = min ? limited(x, Function::maximum, "min", *min, -1) : x;
  return max ? limited(raised, Function::minimum, "max", *max, 1) : raised;
}

}  // namespace tercet::impl

// A block is first widened, exactly, to one of five carrier types, and then narrowed to the target.
// That takes a third of the loops that one for each pair of dtypes would. The compiler vectorises
// the portable rule; the 16-bit floats have instructions of their own.
#define HWY_TARGET_INCLUDE "backend/cpu/convert.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <limits>
#include <type_traits>

#include "backend/common/encoding.hpp"
#include "backend/cpu/convert-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class T>
constexpr bool kIsHalf = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

template <class T>
using CastCarrier = std::conditional_t<
    is(kDTypeOf<T>, kComplex), Complex<double>,
    std::conditional_t<
        sizeof(T) < 4, float,
        std::conditional_t<std::is_integral_v<T> && sizeof(T) == 4, std::int64_t, T>>>;

template <class From, class To>
HWY_INLINE To convert_element(From value) {
  Bits bits{};
  std::memcpy(&bits, &value, sizeof value);
  bits = encode(decode(bits, sizeof(From), encoding_of(kDTypeOf<From>)), sizeof(To),
                encoding_of(kDTypeOf<To>));
  To result;
  std::memcpy(&result, &bits, sizeof result);
  return result;
}

// The portable rule from a float to an integer, in a form that vectorises.
template <class From, class To>
HWY_INLINE To saturate(From value) {
  constexpr To kLowest = std::numeric_limits<To>::min(), kHighest = std::numeric_limits<To>::max();
  constexpr To kTopBit = To{1} << (std::numeric_limits<To>::digits - 1);
  constexpr From kLimit = 2 * static_cast<From>(kTopBit);
  const From raised = value < From{kLowest} ? From{kLowest} : value;
  const auto truncated = static_cast<To>(raised < kLimit ? raised : 0);
  return value >= kLimit ? kHighest : truncated;
}

template <class From, class To>
void convert_run(const void* source, void* target, int count) {
  const auto* HWY_RESTRICT from = static_cast<const From*>(source);
  auto* HWY_RESTRICT to = static_cast<To*>(target);
  if constexpr ((kIsHalf<From> && std::is_same_v<To, float>) ||
                (kIsHalf<To> && std::is_same_v<From, float>)) {
    for_each_vector<kLanes<float>>(0, count, [&](int at, int lanes) {
      store_real(load_real(from + at, lanes), to + at, lanes);
    });
  } else if constexpr (std::is_integral_v<From> && std::is_arithmetic_v<To>) {
    for (int i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
  } else if constexpr (std::is_floating_point_v<From> && is(kDTypeOf<To>, kInteger)) {
    for (int i = 0; i < count; ++i) to[i] = saturate<From, To>(from[i]);
  } else {
    for (int i = 0; i < count; ++i) to[i] = convert_element<From, To>(from[i]);
  }
}

template <class Carrier>
Converter converter_from(DType to) {
  Converter found = nullptr;
  visit_dtype<kAnyKind>(to, [&]<class To>() { found = convert_run<Carrier, To>; });
  return found;
}

// Expressions compute with narrow integers as int32, and often go on to a float.
Converter shortcut_between(DType from, DType to) {
  Converter found = nullptr;
  if (from == DType::int32 && to == DType::float32) found = convert_run<std::int32_t, float>;
  if (from == DType::int32 && is(to, kWhole)) {
    visit_dtype<kWhole>(to, [&]<class To>() { found = convert_run<std::int32_t, To>; });
  } else if (to == DType::int32 && is(from, kWhole)) {
    visit_dtype<kWhole>(from, [&]<class From>() { found = convert_run<From, std::int32_t>; });
  }
  return found;
}

HWY_INLINE void prefetch(const std::byte* from, std::int64_t bytes) {
  for (std::int64_t at = 0; at < bytes; at += 64) __builtin_prefetch(from + at);
}

}  // namespace

void Route::operator()(const void* from, void* to, int count) const {
  if (second == nullptr) return first(from, to, count);
  alignas(64) std::array<std::byte, kLongestConversion * sizeof(Complex<double>)> carried;
  first(from, carried.data(), count);
  second(carried.data(), to, count);
}

Route route_between(DType from, DType to) {
  if (const Converter shortcut = shortcut_between(from, to)) return {shortcut, nullptr};
  Route route;
  visit_dtype<kAnyKind>(from, [&]<class From>() {
    using Carrier = CastCarrier<From>;
    // Integers must wrap, which they would not do on their way out of a float.
    if constexpr (std::is_integral_v<From> && sizeof(From) < 4) {
      if (is(to, kInteger)) {
        route = {convert_run<From, std::int64_t>, converter_from<std::int64_t>(to)};
        return;
      }
    }
    if (std::is_same_v<From, Carrier>) {
      route = {converter_from<Carrier>(to), nullptr};
    } else {
      route = {convert_run<From, Carrier>,
               to == kDTypeOf<Carrier> ? nullptr : converter_from<Carrier>(to)};
    }
  });
  return route;
}

void convert_elements(const View& source, const View& target) {
  // Short blocks spread the requests for later ones evenly among the work.
  constexpr int kBlock = 256, kAhead = 1024;
  const Route route = route_between(source.dtype, target.dtype);
  const std::int64_t size = source.size();
  const std::int64_t from_size = size_of(source.dtype), to_size = size_of(target.dtype);
  parallel_for(divide_up(size, kBlock), kBlock * (from_size + to_size), [&](auto begin, auto end) {
    for (std::int64_t first = begin * kBlock; first < end * kBlock; first += kBlock) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kBlock, size - first));
      if (first + kAhead + kBlock <= size) {
        prefetch(source.data<std::byte>() + (first + kAhead) * from_size, kBlock * from_size);
        prefetch(target.data<std::byte>() + (first + kAhead) * to_size, kBlock * to_size);
      }
      route(source.data<std::byte>() + first * from_size,
            target.data<std::byte>() + first * to_size, count);
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

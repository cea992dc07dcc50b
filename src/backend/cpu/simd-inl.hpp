// What kernels need of vectors and Highway 1.0 lacks, or does not do exactly.
#if defined(TERCET_CPU_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SIMD_INL
#undef TERCET_CPU_SIMD_INL
#else
#define TERCET_CPU_SIMD_INL
#endif

#include <hwy/highway.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "backend/portable/half.h"
#include "base/dtype.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag<T>()));

// The signed integer with as many lanes as T.
template <class T>
using IndexFor = hwy::MakeSigned<T>;

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vector<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vector<T> value, T* to) {
  hn::StoreU(value, Tag<T>(), to);
}

// first, first + 1, ...
template <class T>
HWY_INLINE Vector<T> count_from(T first) {
  return hn::Iota(Tag<T>(), 0) + splat(first);
}

// Calls body(position, count) for each vector of a run. The count is a constant in all but the
// tail, which runs the same code.
template <int lanes, class Body>
HWY_INLINE void for_each_vector(int begin, int end, const Body& body) {
  for (; end - begin >= lanes; begin += lanes) body(begin, lanes);
  if (begin < end) body(begin, end - begin);
}

// Loads the first `count` lanes, touches no memory past them, and zeroes the rest.
template <class D>
HWY_INLINE hn::Vec<D> load_first(D tag, const hn::TFromD<D>* from, int count) {
  if (count == static_cast<int>(hn::MaxLanes(tag))) return hn::LoadU(tag, from);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<hn::TFromD<D>, hn::MaxLanes(D())> lanes{};
  std::copy_n(from, std::min<std::size_t>(count, lanes.size()), lanes.data());
  return hn::LoadU(tag, lanes.data());
#else
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
#endif
}

template <class D>
HWY_INLINE void store_first(hn::Vec<D> value, D tag, hn::TFromD<D>* to, int count) {
  if (count == static_cast<int>(hn::MaxLanes(tag))) return hn::StoreU(value, tag, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<hn::TFromD<D>, hn::MaxLanes(D())> lanes;
  hn::StoreU(value, tag, lanes.data());
  std::copy_n(lanes.data(), std::min<std::size_t>(count, lanes.size()), to);
#else
  hn::BlendedStore(value, hn::FirstN(tag, count), tag, to);
#endif
}

// a * b + c, rounded once. Without the instruction, floats go through double, which differs once
// in about 2^29 and is far faster than the C library.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  using T = hn::TFromV<V>;
  const hn::DFromV<V> tag;
  std::array<T, hn::MaxLanes(hn::DFromV<V>())> x, y, z;
  hn::StoreU(a, tag, x.data());
  hn::StoreU(b, tag, y.data());
  hn::StoreU(c, tag, z.data());
  for (std::size_t lane = 0; lane < x.size(); ++lane) {
    z[lane] = std::is_same_v<T, double> ? std::fma(x[lane], y[lane], z[lane])
                                        : static_cast<T>(double{x[lane]} * y[lane] + z[lane]);
  }
  return hn::LoadU(tag, z.data());
#endif
}

// Toward zero, for floats that are known to fit. Highway's conversion also saturates, at a cost.
template <class V>
HWY_INLINE auto truncated(V value) {
  const hn::RebindToSigned<hn::DFromV<V>> integers;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  using Result = hn::Vec<decltype(integers)>;
  if constexpr (sizeof(V) == 32) return Result{_mm256_cvttps_epi32(value.raw)};
#endif
  return hn::ConvertTo(integers, value);
}

inline constexpr bool kHasHalfInstructions = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

// Widens pixels to the type in which they are computed.
template <class T>
HWY_INLINE Vector<RealFor<T>> load_real(const T* from, int count = kLanes<RealFor<T>>) {
  const Tag<RealFor<T>> real;
  if constexpr (std::is_floating_point_v<T>) {
    return load_first(real, from, count);
  } else if constexpr (std::is_integral_v<T>) {
    const auto narrow = load_first(hn::Rebind<T, Tag<float>>(), from, count);
    return hn::ConvertTo(real, hn::PromoteTo(Tag<std::int32_t>(), narrow));
  } else if constexpr (std::is_same_v<T, Float16> && !kHasHalfInstructions) {
    std::array<float, kLanes<float>> lanes{};
    for (int lane = 0; lane < count; ++lane) lanes[lane] = float16_to_float(from[lane].bits);
    return load(lanes.data());
  } else {
    const auto bits = load_first(hn::Rebind<std::uint16_t, Tag<float>>(), &from->bits, count);
    if constexpr (std::is_same_v<T, Float16>) {
      return hn::PromoteTo(real, hn::BitCast(hn::Rebind<hwy::float16_t, Tag<float>>(), bits));
    } else {
      return hn::BitCast(real, hn::ShiftLeft<16>(hn::PromoteTo(Tag<std::uint32_t>(), bits)));
    }
  }
}

// As float_to_bfloat16, in the low half of each lane.
HWY_INLINE Vector<std::int32_t> bfloat16_bits(Vector<float> value) {
  const Tag<std::uint32_t> words;
  const auto bits = hn::BitCast(words, value);
  const auto rounded = bits + splat(0x7FFFU) + hn::And(hn::ShiftRight<16>(bits), splat(1U));
  const auto chosen = hn::IfThenElse(hn::RebindMask(words, hn::IsNaN(value)),
                                     hn::Or(bits, splat(0x400000U)), rounded);
  return hn::BitCast(Tag<std::int32_t>(), hn::ShiftRight<16>(chosen));
}

// Rounds to nearest even. Bytes saturate, and NaN gives them 0.
template <class T>
HWY_INLINE void store_real(Vector<RealFor<T>> value, T* to, int count = kLanes<RealFor<T>>) {
  const hn::Rebind<std::uint16_t, Tag<float>> halves;
  if constexpr (std::is_floating_point_v<T>) {
    store_first(value, Tag<T>(), to, count);
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    const hn::Rebind<T, Tag<float>> bytes;
    const auto bounded = hn::IfThenElseZero(value > splat(0.f), hn::Min(value, splat(255.f)));
    store_first(hn::DemoteTo(bytes, hn::NearestInt(bounded)), bytes, to, count);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    store_first(hn::DemoteTo(halves, bfloat16_bits(value)), halves, &to->bits, count);
  } else if constexpr (kHasHalfInstructions) {
    const auto narrow = hn::DemoteTo(hn::Rebind<hwy::float16_t, Tag<RealFor<T>>>(), value);
    store_first(hn::BitCast(halves, narrow), halves, &to->bits, count);
  } else {
    std::array<float, kLanes<float>> lanes;
    store(value, lanes.data());
    for (int lane = 0; lane < count; ++lane) to[lane].bits = float_to_float16(lanes[lane]);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

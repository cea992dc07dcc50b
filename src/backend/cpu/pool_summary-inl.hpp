// The summaries that pooling folds elements into, a vector of them at a time.
#if defined(TERCET_CPU_POOL_SUMMARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_SUMMARY_INL
#undef TERCET_CPU_POOL_SUMMARY_INL
#else
#define TERCET_CPU_POOL_SUMMARY_INL
#endif

#include <type_traits>

#include "backend/cpu/order-inl.hpp"
#include "backend/cpu/pool-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Real>
struct Sums {
  using Value = Real;
  using Index = IndexFor<Real>;
  static constexpr bool kLocates = false;

  template <class T>
  static HWY_INLINE Vector<Real> load_values(const T* from, int count) {
    return load_real(from, count);
  }

  HWY_INLINE void take_later(Sums later) { values += later.values; }

  Vector<Value> values;
  Vector<Index> pixels;  // Not used.
};

// Floats are compared as they are, and integers by their keys.
template <class Carrier>
struct Maxima {
  using Value = Carrier;
  using Index = IndexFor<Value>;
  using Mask = hn::Mask<Tag<Index>>;
  static constexpr bool kLocates = true;

  template <class T>
  static HWY_INLINE Vector<Value> load_values(const T* from, int count) {
    if constexpr (std::is_integral_v<T>) {
      return load_keys(from, count);
    } else {
      return load_real(from, count);
    }
  }

  // NaN is the greatest value.
  static HWY_INLINE Mask beats(Vector<Value> later, Vector<Value> earlier) {
    if constexpr (std::is_integral_v<Value>) {
      return later > earlier;
    } else {
      const auto is_number = hn::Eq(earlier, earlier);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
      if constexpr (std::is_same_v<Value, float>) {
        return {_mm512_mask_cmp_ps_mask(is_number.raw, later.raw, earlier.raw, _CMP_NLE_UQ)};
      }
#endif
      return hn::RebindMask(Tag<Index>(), hn::AndNot(later <= earlier, is_number));
    }
  }

  HWY_INLINE void take_if(Mask wins, Maxima other) {
    values = hn::IfThenElse(hn::RebindMask(Tag<Value>(), wins), other.values, values);
    pixels = hn::IfThenElse(wins, other.pixels, pixels);
  }

  HWY_INLINE void take_later(Maxima later) { take_if(beats(later.values, values), later); }

  // The lanes in which the other wins, whether its pixel comes first or second.
  HWY_INLINE Mask loses_to(Maxima other) const {
    const Mask comes_first = other.pixels < pixels;
    const auto is_swapped = hn::RebindMask(Tag<Value>(), comes_first);
    return hn::Xor(comes_first, beats(hn::IfThenElse(is_swapped, values, other.values),
                                      hn::IfThenElse(is_swapped, other.values, values)));
  }

  Vector<Value> values;
  Vector<Index> pixels;
};

template <class T>
using CarrierFor = std::conditional_t<std::is_integral_v<T>, KeyFor<T>, RealFor<T>>;

// The inverse of load_keys.
template <class T>
void store_keys(const KeyFor<T>* keys, T* to, int count) {
  using Key = KeyFor<T>;
  for_each_vector<kLanes<Key>>(0, count, [&](int at, int lanes) {
    const hn::Rebind<T, Tag<Key>> tag;
    if constexpr (sizeof(T) < sizeof(Key)) {
      store_first(hn::DemoteTo(tag, load(keys + at)), tag, to + at, lanes);
    } else {
      const auto flip = splat<Key>(std::is_signed_v<T> ? 0 : kLowestKey<Key>);
      store_first(hn::BitCast(tag, hn::Xor(load(keys + at), flip)), tag, to + at, lanes);
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

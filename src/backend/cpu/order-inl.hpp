// Maxima of every dtype are found among signed integer keys, which sort as pooling wants: all NaNs
// are equal and greatest, and both zeros are equal. The winner's own bits are then read back.
#if defined(TERCET_CPU_ORDER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ORDER_INL
#undef TERCET_CPU_ORDER_INL
#else
#define TERCET_CPU_ORDER_INL
#endif

#include <cstdint>
#include <limits>
#include <type_traits>

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class T>
using KeyFor = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class Key>
inline constexpr Key kLowestKey = std::numeric_limits<Key>::min();

template <class T>
HWY_INLINE Vector<KeyFor<T>> load_keys(const T* from, int count = kLanes<KeyFor<T>>) {
  using Key = KeyFor<T>;
  const Tag<Key> keys;
  if constexpr (!std::is_integral_v<T>) {
    const auto value = load_real(from, count);
    const auto bits = hn::BitCast(keys, value);
    const auto sign = hn::BroadcastSignBit(bits);
    const auto highest = splat(std::numeric_limits<Key>::max());
    return hn::IfThenElse(hn::RebindMask(keys, hn::IsNaN(value)), highest,
                          hn::Xor(hn::And(bits, highest), sign) - sign);
  } else if constexpr (sizeof(T) < sizeof(Key)) {
    return hn::PromoteTo(keys, load_first(hn::Rebind<T, Tag<Key>>(), from, count));
  } else {
    const auto bits = hn::BitCast(keys, load_first(Tag<T>(), from, count));
    return std::is_signed_v<T> ? bits : hn::Xor(bits, splat(kLowestKey<Key>));
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

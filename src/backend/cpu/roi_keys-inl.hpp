// The parts of ROI pooling that depend on the dtype. The rest works on keys; see order-inl.hpp.
#if defined(TERCET_CPU_ROI_KEYS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_KEYS_INL
#undef TERCET_CPU_ROI_KEYS_INL
#else
#define TERCET_CPU_ROI_KEYS_INL
#endif

#include <limits>
#include <type_traits>

#include "backend/cpu/order-inl.hpp"
#include "backend/cpu/roi_slab-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// A key does not tell which NaN it came from, nor the sign of a zero.
template <class T, class Key>
bool read_keys(const Runs<Key> runs) {
  const Tag<Key> keys;
  auto is_lost = hn::FirstN(keys, 0);
  runs.template for_each<T>([&](const T* from, Key* to, int count) {
    const Vector<Key> key = load_keys(from, count);
    if constexpr (!std::is_integral_v<T>) {
      const auto value = load_real(from, count);
      is_lost = hn::Or(is_lost, hn::Or(hn::RebindMask(keys, hn::IsNaN(value)),
                                       hn::BitCast(keys, value) == splat(kLowestKey<Key>)));
    }
    store(key, to);
  });
  return !hn::AllFalse(keys, is_lost);
}

template <class T, class Key>
void write_keys(const Runs<Key> runs) {
  runs.template for_each<T>([](T* to, const Key* from, int count) {
    const Vector<Key> key = load(from), sign = splat(kLowestKey<Key>);
    const hn::Rebind<std::conditional_t<std::is_integral_v<T>, T, Key>, Tag<Key>> integers;
    if constexpr (!std::is_integral_v<T>) {
      store_real(hn::BitCast(Tag<RealFor<T>>(), hn::Or(hn::Abs(key), hn::And(key, sign))), to,
                 count);
    } else if constexpr (sizeof(T) == sizeof(Key)) {
      const Vector<Key> bits = std::is_signed_v<T> ? key : hn::Xor(key, sign);
      store_first(hn::BitCast(integers, bits), integers, to, count);
    } else {
      const auto low = hn::TruncateTo(hn::RebindToUnsigned<decltype(integers)>(),
                                      hn::BitCast(hn::RebindToUnsigned<Tag<Key>>(), key));
      store_first(hn::BitCast(integers, low), integers, to, count);
    }
  });
}

// The pixel of the maximum in a bin that is not empty, in one plane of planar features.
template <class T>
int find_winner(const View& features, std::int64_t plane, Rectangle bin) {
  using Key = KeyFor<T>;
  const Tag<Key> keys;
  const auto width = static_cast<int>(features.shape[2]);
  const T* from = features.data<T>() + plane * features.shape[1] * width;
  auto best = splat(kLowestKey<Key>);
  auto winners = splat<Key>(bin.rows.begin * width + bin.columns.begin);
  for (int y = bin.rows.begin; y < bin.rows.end; ++y) {
    // The processor does not foresee short rows.
    const int ahead = std::min(8, bin.rows.end - 1 - y) * width;
    for_each_vector<kLanes<Key>>(y * width + bin.columns.begin, y * width + bin.columns.end,
                                 [&](int at, int count) {
                                   __builtin_prefetch(from + at + ahead);
                                   const Vector<Key> key = load_keys(from + at, count);
                                   const auto wins = hn::And(key > best, hn::FirstN(keys, count));
                                   best = hn::IfThenElse(wins, key, best);
                                   winners = hn::IfThenElse(wins, count_from<Key>(at), winners);
                                 });
  }
  const auto is_greatest = best == hn::MaxOfLanes(keys, best);
  return static_cast<int>(hn::GetLane(hn::MinOfLanes(
      keys, hn::IfThenElse(is_greatest, winners, splat(std::numeric_limits<Key>::max())))));
}

template <class Key>
struct KeyCodec {
  ReadRuns<Key> read;
  WriteRuns<Key> write;
  int (*find_winner)(const View& features, std::int64_t plane, Rectangle bin);
  Key zero;
};

template <class T, class Key = KeyFor<T>>
KeyCodec<Key> key_codec() {
  const T zero{};
  return {read_keys<T, Key>, write_keys<T, Key>, find_winner<T>, hn::GetLane(load_keys(&zero, 1))};
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// What the kernels of pooling share.
#if defined(TERCET_CPU_POOL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_INL
#undef TERCET_CPU_POOL_INL
#else
#define TERCET_CPU_POOL_INL
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/pool.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// How many lanes can be read at `at`. A whole vector is faster, even if fewer are wanted.
template <int lanes, class T>
HWY_INLINE int lanes_before(const T* end, const T* at) {
  return static_cast<int>(std::min<std::ptrdiff_t>(lanes, end - at));
}

// Asks for memory that will soon be read or written, so that it arrives while other work goes on.
// This is no access, so it may lie outside every array.
HWY_INLINE void fetch_ahead(const void* at, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(at) + bytes), 0, 2);
}

// The same for a stream, in even steps.
class ReadAhead {
 public:
  HWY_INLINE ReadAhead(const void* start, std::int64_t lead, std::int64_t step)
      : next_(reinterpret_cast<std::uintptr_t>(start) + lead), step_(step) {}

  HWY_INLINE void fetch() {
    fetch_ahead(nullptr, static_cast<std::int64_t>(next_));
    next_ += step_;
  }

 private:
  std::uintptr_t next_;
  std::int64_t step_;
};

// Indices of one word or two. One past 32 bits becomes the greatest word, which is no pixel.
HWY_INLINE Vector<std::uint32_t> load_indices(const std::uint32_t* from, std::int64_t words,
                                              int lanes) {
  constexpr int kWidth = kLanes<std::uint32_t>;
  const Tag<std::uint32_t> tag;
  if (words == 1) return load_first(tag, from, lanes);
  const auto first = load_first(tag, from, std::min(2 * lanes, kWidth));
  const auto second =
      2 * lanes > kWidth ? load_first(tag, from + kWidth, 2 * lanes - kWidth) : first;
  return hn::IfThenElse(hn::ConcatOdd(tag, second, first) == hn::Zero(tag),
                        hn::ConcatEven(tag, second, first), splat(~0U));
}

template <class From, class To>
void convert_reals(const From* from, To* to, int count) {
  for_each_vector<kLanes<RealFor<To>>>(0, count, [&](int at, int lanes) {
    store_real(load_real(from + at, lanes), to + at, lanes);
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

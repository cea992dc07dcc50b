// Gathering a run of evenly spaced elements.
#if defined(TERCET_CPU_STRIDED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_STRIDED_INL
#undef TERCET_CPU_STRIDED_INL
#else
#define TERCET_CPU_STRIDED_INL
#endif

#include <hwy/highway.h>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// With a step that it knows, the compiler turns this into wide loads and shuffles.
template <int step, class Word>
HWY_INLINE void gather_every(const Word* HWY_RESTRICT from, Word* HWY_RESTRICT to,
                             std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) to[i] = from[i * step];
}

template <class Word>
HWY_INLINE void gather_run(const Word* from, std::int64_t step, Word* to, std::int64_t count) {
  switch (step) {
    case -1: return gather_every<-1>(from, to, count);
    case 0: return gather_every<0>(from, to, count);
    case 1: return gather_every<1>(from, to, count);
    case 2: return gather_every<2>(from, to, count);
    case 3: return gather_every<3>(from, to, count);
    case 4: return gather_every<4>(from, to, count);
    default:
      for (std::int64_t i = 0; i < count; ++i) to[i] = from[i * step];
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

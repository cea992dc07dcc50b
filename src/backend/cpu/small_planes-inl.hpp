// The rows of a small plane cannot fill vectors. A vector's worth of such planes is filtered as the
// channels of one image instead, on the way through the cache.
#if defined(TERCET_CPU_SMALL_PLANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SMALL_PLANES_INL
#undef TERCET_CPU_SMALL_PLANES_INL
#else
#define TERCET_CPU_SMALL_PLANES_INL
#endif

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class From, class To>
void convert_run(const From* from, std::int64_t count, To* to) {
  constexpr int kWidth = kLanes<RealFor<To>>;
  for (; count >= kWidth; count -= kWidth, from += kWidth, to += kWidth) {
    store_real(load_real(from), to);
  }
  const auto rest = static_cast<int>(count);
  if (rest > 0) store_real(load_real(from, rest), to, rest);
}

template <class Real>
HWY_NOINLINE void widen_run(DType dtype, const void* from, std::int64_t count, Real* to) {
  visit_pixel(dtype, [&]<class T>() {
    if constexpr (std::is_same_v<RealFor<T>, Real>)
      convert_run(static_cast<const T*>(from), count, to);
  });
}

template <class Real>
HWY_NOINLINE void narrow_run(const Real* from, std::int64_t count, DType dtype, void* to) {
  visit_pixel(dtype, [&]<class T>() {
    if constexpr (std::is_same_v<RealFor<T>, Real>) convert_run(from, count, static_cast<T*>(to));
  });
}

// [lanes, count] to [count, lanes]. It may read a vector past the end.
template <class Real>
HWY_NOINLINE void lines_to_lanes(const Real* lines, std::int64_t count, Real* pixels) {
  deinterleave_vector(lines, count, pixels, kLanes<Real>);
}

// The way back, which may read a square and write a vector past the end. It runs backwards, so that
// what a line spills into the next is overwritten.
template <class Real>
HWY_NOINLINE void lanes_to_lines(const Real* pixels, std::int64_t count, Real* lines) {
  constexpr int kWidth = kLanes<Real>;
  for (std::int64_t at = round_up(count, kWidth) - kWidth; at >= 0; at -= kWidth) {
    deinterleave_vector(pixels + at * kWidth, kWidth, lines + at, count);
  }
}

// Room for either side of those two.
template <class Real>
AlignedVector<Real> room_for_lanes(std::int64_t count) {
  return AlignedVector<Real>((count + kLanes<Real>)*kLanes<Real>);
}

inline std::int64_t image_size(const View& images) { return images.size() / images.shape[0]; }

template <class Real>
bool has_small_planes(const View& source, const View& target, std::int64_t channels) {
  constexpr std::int64_t kLargest = 1024;
  return channels == 1 && 2 * source.shape[0] >= kLanes<Real> &&
         std::max(image_size(source), image_size(target)) <= kLargest;
}

// make_filter() gives each thread a function from [H, W, lanes] to [h, w, lanes].
template <class Real, class MakeFilter>
void filter_small_planes(const View& source, const View& target, const MakeFilter& make_filter) {
  constexpr int kWidth = kLanes<Real>;
  const std::int64_t planes = source.shape[0], from = image_size(source), to = image_size(target);
  parallel_for(divide_up(planes, kWidth), 8 * kWidth * (from + to), [&](auto begin, auto end) {
    auto filter = make_filter();
    AlignedVector<Real> lines = room_for_lanes<Real>(std::max(from, to)), pixels = lines;
    for (std::int64_t plane = begin * kWidth; plane < end * kWidth; plane += kWidth) {
      const std::int64_t count = std::min<std::int64_t>(planes - plane, kWidth);
      widen_run(source.dtype, source.data<std::byte>() + plane * from * size_of(source.dtype),
                count * from, lines.data());
      lines_to_lanes(lines.data(), from, pixels.data());
      filter(pixels.data(), lines.data());
      lanes_to_lines(lines.data(), to, pixels.data());
      narrow_run(pixels.data(), count * to, target.dtype,
                 target.data<std::byte>() + plane * to * size_of(target.dtype));
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

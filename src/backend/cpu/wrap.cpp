// fold keeps the sums of a band of rows in the cache, and adds each tap's row of windows to them as
// one run. Each row of sums is sorted by column modulo the stride, so runs are dense on both sides.
// wrap is fold with the roles of windows and taps exchanged. Where that would make the runs short,
// it transposes a few rows of windows at a time instead.
#define HWY_TARGET_INCLUDE "backend/cpu/wrap.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/convert-inl.hpp"
#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/wrap.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kCacheBytes = 32 << 10;
constexpr std::int64_t kLeastBandRows = 16;
constexpr int kShortestRun = 8;

WindowAxis exchanged(WindowAxis axis) {
  return {axis.length, axis.count, axis.dilation, axis.stride, axis.before, axis.size};
}

// The windows whose span meets these pixels.
Range windows_meeting(WindowAxis axis, Range pixels) {
  const int reach = (axis.size - 1) * axis.dilation;
  return steps_inside(reach - axis.before - pixels.begin, axis.stride, axis.count,
                      pixels.end - pixels.begin + reach);
}

// What one column of taps adds to a row of sums.
struct Run {
  int tap, first_window, first_sum, length;
};

// One row of taps, in some rows of windows. Pitches count elements.
struct Layer {
  const std::byte* terms;
  const std::byte* readable_end;
  std::byte* sums;
  std::int64_t tap_pitch, term_pitch, sum_pitch;
  int rows;
  int parts;  // Of an element: two if it is complex.
};

template <class T>
HWY_INLINE auto load_terms(const T* from, int count) {
  if constexpr (std::is_integral_v<T>) {
    return load_first(Tag<T>(), from, count);
  } else {
    return load_real(from, count);
  }
}

// The last vector of a run adds zeros to the sums that follow it.
template <class T>
void add_layer(Layer layer, std::span<const Run> runs) {
  using Sum = std::conditional_t<std::is_integral_v<T>, T, RealFor<T>>;
  constexpr int kWidth = kLanes<Sum>;
  const auto* terms = reinterpret_cast<const T*>(layer.terms);
  const auto* readable_end = reinterpret_cast<const T*>(layer.readable_end);
  for (const Run run : runs) {
    const int length = run.length * layer.parts;
    const int whole = (length - 1) / kWidth * kWidth, rest = length - whole;
    const auto is_term = hn::FirstN(Tag<Sum>(), rest);
    const T* from = terms + (run.tap * layer.tap_pitch + run.first_window) * layer.parts;
    Sum* to = reinterpret_cast<Sum*>(layer.sums) + std::int64_t{run.first_sum} * layer.parts;
    for (int row = 0; row < layer.rows; ++row) {
      for (int x = 0; x < whole; x += kWidth) {
        store(load(to + x) + load_terms(from + x, kWidth), to + x);
      }
      const auto last = HWY_LIKELY(readable_end - from - whole >= kWidth)
                            ? hn::IfThenElseZero(is_term, load_terms(from + whole, kWidth))
                            : load_terms(from + whole, rest);
      store(load(to + whole) + last, to + whole);
      from += layer.term_pitch * layer.parts;
      to += layer.sum_pitch * layer.parts;
    }
  }
}

// How the sums of a band are laid out, and what is added to them.
struct BandPlan {
  BandPlan(const Tiling& windows, DType element)
      : tiling(windows),
        dtype(element),
        sum_dtype(is(element, kReal) ? real_for(element) : element),
        phases(least(tiling.columns.stride, tiling.columns.length)),
        phase_length(static_cast<int>(divide_up(tiling.columns.length, tiling.columns.stride))),
        pitch(round_up(std::int64_t{phases} * phase_length, vector_length()) + vector_length()),
        rows(static_cast<int>(std::min<std::int64_t>(
            std::max(kCacheBytes / (pitch * size_of(sum_dtype)), kLeastBandRows),
            tiling.rows.length))),
        narrow(route_between(sum_dtype, dtype)) {
    visit_summand<kReal>(part_of(dtype), [&]<class T>() { add = add_layer<T>; });
    const WindowAxis columns = tiling.columns;
    for (int tap = 0; tap < columns.size; ++tap) {
      const Range real = real_windows(columns, tap);
      if (real.begin == real.end) continue;
      const int x = tap_position(columns, real.begin, tap);
      runs.push_back({tap, real.begin, x % columns.stride * phase_length + x / columns.stride,
                      real.end - real.begin});
    }
  }

  std::int64_t vector_length() const { return kLanes<std::uint8_t> / size_of(sum_dtype); }

  Tiling tiling;
  DType dtype, sum_dtype;
  int phases, phase_length;
  std::int64_t pitch;
  int rows;
  Route narrow;
  void (*add)(Layer, std::span<const Run>) = nullptr;
  std::vector<Run> runs;
};

class Band {
 public:
  explicit Band(const BandPlan& plan)
      : plan_(plan),
        row_bytes_(plan.pitch * size_of(plan.sum_dtype)),
        sums_((plan.rows + 1) * row_bytes_) {}

  void start(int top) {
    pixels_ = {top, least(top + plan_.rows, plan_.tiling.rows.length)};
    std::memset(sums_.data(), 0, plan_.rows * row_bytes_);
  }

  Range window_rows() const { return windows_meeting(plan_.tiling.rows, pixels_); }

  // The terms are [taps, windows], for only these rows of windows.
  void add(const std::byte* terms, const std::byte* readable_end, Range held) {
    const WindowAxis rows = plan_.tiling.rows, columns = plan_.tiling.columns;
    const std::int64_t tap_pitch = std::int64_t{held.end - held.begin} * columns.count;
    const Range taps = windows_meeting(exchanged(rows), pixels_);
    for (int tap = taps.begin; tap < taps.end; ++tap) {
      const int y = tap_position(rows, held.begin, tap) - pixels_.begin;
      const Range real =
          steps_inside(y, rows.stride, held.end - held.begin, pixels_.end - pixels_.begin);
      if (real.begin == real.end) continue;
      const std::int64_t first = tap_pitch * tap * columns.size + real.begin * columns.count;
      plan_.add({.terms = terms + first * size_of(plan_.dtype),
                 .readable_end = readable_end,
                 .sums = &sums_[(y + real.begin * rows.stride) * row_bytes_],
                 .tap_pitch = tap_pitch,
                 .term_pitch = columns.count,
                 .sum_pitch = least(rows.stride, plan_.rows) * plan_.pitch,
                 .rows = real.end - real.begin,
                 .parts = is(plan_.dtype, kComplex) ? 2 : 1},
                plan_.runs);
    }
  }

  void write(std::byte* image) {
    const int width = plan_.tiling.columns.length;
    const std::int64_t size = size_of(plan_.dtype), sum_size = size_of(plan_.sum_dtype);
    const bool is_narrowed = size != sum_size;
    for (int y = pixels_.begin; y < pixels_.end; ++y) {
      const std::byte* sums = &sums_[(y - pixels_.begin) * row_bytes_];
      std::byte* to = image + y * size * width;
      if (plan_.phases > 1) {
        std::byte* ordered = is_narrowed ? &sums_[plan_.rows * row_bytes_] : to;
        visit_word(plan_.sum_dtype, [&]<class Word>() {
          interleave(reinterpret_cast<const Word*>(sums), plan_.phase_length, plan_.phases,
                     reinterpret_cast<Word*>(ordered), width);
        });
        sums = ordered;
      } else if (!is_narrowed) {
        std::memcpy(to, sums, size * width);
      }
      for (int x = 0; is_narrowed && x < width; x += kLongestConversion) {
        plan_.narrow(sums + x * sum_size, to + x * size, least(width - x, kLongestConversion));
      }
    }
  }

 private:
  const BandPlan& plan_;
  std::int64_t row_bytes_;
  AlignedVector<std::byte> sums_;  // With a spare row at the end.
  Range pixels_{};
};

// Adds the patches of one plane, which start at `offset`, through a buffer in fold's layout.
void add_transposed(const View& patches, std::int64_t offset, const Tiling& tiling,
                    AlignedVector<std::byte>& buffer, Band& band) {
  const std::int64_t taps = tap_count(tiling), across = tiling.columns.count;
  const std::int64_t row_bytes = across * taps * size_of(patches.dtype);
  const auto step =
      static_cast<int>(std::clamp<std::int64_t>(kCacheBytes / 2 / row_bytes, 1, tiling.rows.count));
  buffer.resize(step * row_bytes + kLanes<std::uint8_t>);
  const Range all = band.window_rows();
  for (int first = all.begin; first < all.end; first += step) {
    const Range held{first, least(first + step, all.end)};
    const std::int64_t start = offset + first * across * taps;
    visit_word(patches.dtype, [&]<class Word>() {
      deinterleave(patches.data<Word>() + start, (held.end - first) * across, taps,
                   patches.size() - start, reinterpret_cast<Word*>(buffer.data()));
    });
    band.add(buffer.data(), buffer.data() + buffer.size(), held);
  }
}

void add_terms(const View& source, const View& images, const Tiling& tiling, bool is_transposed) {
  const BandPlan plan(tiling, images.dtype);
  const std::int64_t size = size_of(images.dtype), terms = source.size() / images.shape[0];
  const std::int64_t bands = divide_up(tiling.rows.length, plan.rows);
  const std::int64_t tasks = images.shape[0] * bands;
  const std::byte* first = source.data<std::byte>();
  const std::byte* last = first + source.bytes();
  parallel_for(tasks, (source.bytes() + images.bytes()) / tasks, [&](auto begin, auto end) {
    Band band(plan);
    AlignedVector<std::byte> buffer;
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t plane = task / bands;
      band.start(static_cast<int>(task % bands) * plan.rows);
      if (is_transposed) {
        add_transposed(source, plane * terms, tiling, buffer, band);
      } else {
        band.add(first + plane * terms * size, last, {0, tiling.rows.count});
      }
      band.write(images.data<std::byte>() + plane * plane_size(tiling) * size);
    }
  });
}

struct Wrap final : WrapKernels {
  void wrap(Launch& /*launch*/, const View& patches, const View& images,
            const Tiling& tiling) const override {
    const bool is_transposed = tiling.columns.size < least(kShortestRun, tiling.columns.count);
    const Tiling other_way{exchanged(tiling.rows), exchanged(tiling.columns)};
    add_terms(patches, images, is_transposed ? tiling : other_way, is_transposed);
  }

  void fold(Launch& /*launch*/, const View& columns, const View& images,
            const Tiling& tiling) const override {
    add_terms(columns, images, tiling, /*is_transposed=*/false);
  }
};

}  // namespace

const WrapKernels& wrap_kernels() { return instance<Wrap>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

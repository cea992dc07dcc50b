// ROI align where channels do not lie side by side. Lanes run along the image's rows to blend those
// into a line, and then across the bins to blend the line.
#if defined(TERCET_CPU_ROI_LINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_LINE_INL
#undef TERCET_CPU_ROI_LINE_INL
#else
#define TERCET_CPU_ROI_LINE_INL
#endif

#include <algorithm>
#include <vector>

#include "backend/cpu/roi_taps-inl.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Some channels of one image.
template <class T>
struct Source {
  const T* data;
  std::int64_t row_pitch, pixel_pitch, channel_pitch;
};

template <class Real>
struct BoxTaps {
  BinTaps<Real> rows, columns;
};

// The vectors of an image's row that a box reads, laid end to end, and its bins' taps into them.
template <class Real>
struct Line {
  static constexpr int kStep = kLanes<Real>;

  std::vector<std::int64_t> starts;  // Of each vector, in the image's row.
  std::vector<Real> values;          // After a vector of zeros, for bins that run out of taps.

  // For each vector of bins, the number of its taps; and then a vector for each of those.
  std::vector<int> depths;
  std::vector<IndexFor<Real>> places;
  std::vector<Real> weights;

  // A bin's taps may start before the last bin's have ended.
  std::size_t place_of(std::int64_t element) {
    for (std::size_t at = starts.size(); at > 0 && at + 2 > starts.size(); --at) {
      const std::int64_t lane = element - starts[at - 1];
      if (lane >= 0 && lane < kStep) return at * kStep + lane;
    }
    starts.push_back(element);
    return starts.size() * kStep;
  }

  HWY_NOINLINE void lay_out(const BinTaps<Real>& columns, std::int64_t pixel_pitch) {
    starts.clear(), depths.clear(), places.clear(), weights.clear();
    for (int first = 0; first < columns.bins(); first += kStep) {
      const int count = std::min(kStep, columns.bins() - first);
      std::size_t depth = 0;
      for (int lane = 0; lane < count; ++lane)
        depth = std::max(depth, columns[first + lane].size());
      const std::size_t start = places.size();
      depths.push_back(static_cast<int>(depth));
      places.resize(start + depth * kStep);
      weights.resize(places.size());
      for (int lane = 0; lane < count; ++lane) {
        std::size_t at = start + lane;
        for (const auto [weight, x] : columns[first + lane]) {
          places[at] = static_cast<IndexFor<Real>>(place_of(x * pixel_pitch));
          weights[at] = weight;
          at += kStep;
        }
      }
    }
    values.resize((starts.size() + 1) * kStep);
  }
};

template <class T>
void align_along_rows(const Source<T> image, const BoxTaps<RealFor<T>>& box, int channels,
                      Line<RealFor<T>>& line, T* to) {
  using Real = RealFor<T>;
  constexpr int kStep = kLanes<Real>;
  line.lay_out(box.columns, image.pixel_pitch);
  const std::int64_t row_length = image.row_pitch - image.pixel_pitch + 1;
  for (int channel = 0; channel < channels; ++channel) {
    for (int row = 0; row < box.rows.bins(); ++row) {
      const Taps<Real> rows = box.rows[row];
      Real* blended = line.values.data();
      for (const std::int64_t start : line.starts) {
        const auto count = static_cast<int>(std::min<std::int64_t>(kStep, row_length - start));
        const T* from = image.data + channel * image.channel_pitch + start;
        Vector<Real> sum = splat(Real{});
        for (const auto [weight, y] : rows) {
          sum = hn::MulAdd(splat(weight), load_real(from + y * image.row_pitch, count), sum);
        }
        store(sum, blended += kStep);
      }
      std::size_t at = 0;
      int remaining = box.columns.bins();
      for (const int depth : line.depths) {
        Vector<Real> sum = splat(Real{});
        for (int tap = 0; tap < depth; ++tap, at += kStep) {
          sum = hn::MulAdd(load(&line.weights[at]),
                           hn::GatherIndex(Tag<Real>(), line.values.data(), load(&line.places[at])),
                           sum);
        }
        store_real(sum, to, std::min(kStep, remaining));
        to += std::min(kStep, remaining);
        remaining -= kStep;
      }
    }
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

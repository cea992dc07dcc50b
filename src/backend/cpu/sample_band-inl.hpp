// Where the image's gradient is added up: some rows of four channels, in float64.
#if defined(TERCET_CPU_SAMPLE_BAND_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_BAND_INL
#undef TERCET_CPU_SAMPLE_BAND_INL
#else
#define TERCET_CPU_SAMPLE_BAND_INL
#endif

#include <hwy/aligned_allocator.h>
#include <algorithm>
#include <array>
#include <new>

#include "backend/cpu/footprint-inl.hpp"
#include "backend/portable/window.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kBandChannels = 4;

// The sums of one band, channels last, with a margin that takes the taps that fall outside.
class GradientBand {
 public:
  GradientBand(int max_rows, const Sampling& sampling)
      : margin_(sampling.taps - 1),
        width_(sampling.width),
        pitch_((std::int64_t{width_} + 2 * margin_) * kBandChannels),
        sums_(hwy::AllocateAligned<double>((max_rows + 2 * margin_) * pitch_)) {
    if (!sums_) throw std::bad_alloc();
  }

  void start(Range rows) {
    rows_ = rows;
    std::fill_n(sums_.get(), (rows.end - rows.begin + 2 * margin_) * pitch_, 0.0);
  }

  // `rows` are those of points' first taps.
  bool is_reached_from(Range rows) const {
    return rows.end + margin_ > rows_.begin && rows.begin < rows_.end;
  }

  template <class Real, int kTaps>
  HWY_NOINLINE void add(const Footprint<Real, kTaps>& footprint,
                        const std::array<Vector<Real>, kBandChannels>& grad) {
    constexpr int kWide = kLanes<Real>, kArea = kTaps * kTaps, kMargin = kTaps - 1;
    const Tag<Real> tag;
    const Vector<Real> row = footprint.y.first - splat<Real>(rows_.begin - kMargin);
    const auto is_mine = hn::And(
        hn::And(row >= splat<Real>(0), row < splat<Real>(rows_.end - rows_.begin + kMargin)),
        hn::And(footprint.x.touches(width_), footprint.is_finite));
    if (hn::AllFalse(tag, is_mine)) return;
    std::array<IndexFor<Real>, kWide> rows, columns;
    store(hn::ConvertTo(Tag<IndexFor<Real>>(), hn::IfThenElse(is_mine, row, splat<Real>(-1))),
          rows.data());
    store(hn::ConvertTo(Tag<IndexFor<Real>>(), footprint.x.first), columns.data());

    alignas(64) std::array<Real, kWide * kBandChannels> narrow_channels;
    hn::StoreInterleaved4(grad[0], grad[1], grad[2], grad[3], tag, narrow_channels.data());
    alignas(64) std::array<Real, kWide * kArea> narrow_weights;
    for (int tap = 0; tap < kArea; ++tap) {
      store(footprint.x.weights[tap % kTaps] * footprint.y.weights[tap / kTaps],
            &narrow_weights[tap * kWide]);
    }
    alignas(64) std::array<double, kWide * kBandChannels> channels;
    alignas(64) std::array<double, kWide * kArea> weights;
    std::ranges::copy(narrow_channels, channels.begin());
    std::ranges::copy(narrow_weights, weights.begin());

    const hn::CappedTag<double, kBandChannels> group;
    double* const sums = sums_.get();
    const std::int64_t pitch = pitch_;
    const int count = footprint.count;
    for (int lane = 0; lane < count; ++lane) {
      if (rows[lane] < 0) continue;
      double* first = sums + rows[lane] * pitch + (columns[lane] + kMargin) * kBandChannels;
      for (int part = 0; part < kBandChannels; part += hn::MaxLanes(group)) {
        const auto value = hn::LoadU(group, &channels[lane * kBandChannels + part]);
        for (int tap = 0; tap < kArea; ++tap) {
          double* sum = first + tap / kTaps * pitch + tap % kTaps * kBandChannels + part;
          const auto weight = hn::Set(group, weights[tap * kWide + lane]);
          hn::Store(hn::MulAdd(weight, value, hn::Load(group, sum)), group, sum);
        }
      }
    }
  }

  template <class T>
  HWY_NOINLINE void finish(T* planes, std::int64_t plane_size, int channels) const {
    using Real = RealFor<T>;
    for (int y = rows_.begin; y < rows_.end; ++y) {
      const double* row =
          sums_.get() + (y - rows_.begin + margin_) * pitch_ + margin_ * kBandChannels;
      for_each_vector<kLanes<Real>>(0, width_, [&](int x, int count) {
        std::array<Real, kLanes<Real> * kBandChannels> narrow{};
        std::copy_n(row + x * kBandChannels, count * kBandChannels, narrow.data());
        std::array<Vector<Real>, kBandChannels> sums;
        hn::LoadInterleaved4(Tag<Real>(), narrow.data(), sums[0], sums[1], sums[2], sums[3]);
        for (int channel = 0; channel < channels; ++channel) {
          store_real(sums[channel], planes + channel * plane_size + y * width_ + x, count);
        }
      });
    }
  }

 private:
  int margin_, width_;
  std::int64_t pitch_;
  Range rows_{};
  decltype(hwy::AllocateAligned<double>(0)) sums_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

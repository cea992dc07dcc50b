// The taps of a box's bins along one axis, without those of no weight.
#if defined(TERCET_CPU_ROI_TAPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_TAPS_INL
#undef TERCET_CPU_ROI_TAPS_INL
#else
#define TERCET_CPU_ROI_TAPS_INL
#endif

#include <hwy/highway.h>

#include <span>
#include <vector>

#include "backend/portable/roi_align.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Real>
using Taps = std::span<const RoiTap<Real>>;

// Some bins that follow each other.
template <class Real>
struct BinTaps {
  const RoiTap<Real>* taps;
  std::span<const std::size_t> ends;  // After the first bin's beginning.

  int bins() const { return static_cast<int>(ends.size()) - 1; }
  Taps<Real> operator[](int bin) const { return {taps + ends[bin], taps + ends[bin + 1]}; }
  Taps<Real> all() const { return {taps + ends.front(), taps + ends.back()}; }
};

template <class Real>
class RoiTaps {
 public:
  // Begins an empty list, with room for this many usual bins.
  void start(std::size_t bins) {
    constexpr std::size_t kUsualTaps = 4;
    taps_.clear();
    taps_.reserve(bins * kUsualTaps);
    ends_.reserve(bins + 1);
    ends_.assign(1, 0);
  }

  // After start.
  HWY_NOINLINE void append(const Real* box, RoiRule<Real> rule, RoiAxis axis) {
    for (int bin = 0; bin < axis.bins; ++bin) {
      const RoiSamples<Real> samples = roi_samples(box, rule, axis, bin);
      for (int index = 0; index < samples.taps; ++index) add(roi_tap(samples, index));
      ends_.push_back(taps_.size());
    }
  }

  // Only those among some pixels, which they count from the first.
  HWY_NOINLINE BinTaps<Real> list(const Real* box, RoiRule<Real> rule, RoiAxis axis, Range pixels) {
    start(axis.bins);
    for (int bin = 0; bin < axis.bins; ++bin) {
      const RoiSamples<Real> samples = roi_samples(box, rule, axis, bin);
      const Range both = common_part(samples.pixels, pixels);
      const int first = samples.pixels.begin;
      Range taps{both.begin - first, both.end - first};
      if (both.begin < both.end && samples.taps != samples.pixels.end - first)
        taps = {0, samples.taps};
      for (int index = taps.begin; index < taps.end; ++index) {
        const RoiTap<Real> tap = roi_tap(samples, index);
        if (holds(pixels, tap.pixel)) add({tap.weight, tap.pixel - pixels.begin});
      }
      ends_.push_back(taps_.size());
    }
    return bins(0, axis.bins);
  }

  BinTaps<Real> bins(std::size_t first, std::size_t count) const {
    return {taps_.data(), {ends_.data() + first, count + 1}};
  }

 private:
  void add(RoiTap<Real> tap) {
    if (tap.weight != 0) taps_.push_back(tap);
  }

  std::vector<RoiTap<Real>> taps_;
  std::vector<std::size_t> ends_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

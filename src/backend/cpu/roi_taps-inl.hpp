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
class RoiTaps {
 public:
  HWY_NOINLINE void list(const Real* box, RoiRule<Real> rule, RoiAxis axis) {
    clear();
    for (int bin = 0; bin < axis.bins; ++bin) {
      const RoiSamples<Real> samples = roi_samples(box, rule, axis, bin);
      for (int index = 0; index < samples.taps; ++index) add(roi_tap(samples, index));
      ends_.push_back(taps_.size());
    }
  }

  // Only those among some pixels, which they count from the first.
  HWY_NOINLINE void list(const Real* box, RoiRule<Real> rule, RoiAxis axis, Range pixels) {
    clear();
    for (int bin = 0; bin < axis.bins; ++bin) {
      const RoiSamples<Real> samples = roi_samples(box, rule, axis, bin);
      const Range both = common_part(samples.pixels, pixels);
      for (int pixel = both.begin; pixel < both.end; ++pixel) {
        add({roi_weight(samples, pixel), pixel - pixels.begin});
      }
      ends_.push_back(taps_.size());
    }
  }

  int bins() const { return static_cast<int>(ends_.size()) - 1; }

  std::span<const RoiTap<Real>> operator[](int bin) const {
    return {taps_.data() + ends_[bin], taps_.data() + ends_[bin + 1]};
  }

 private:
  void clear() {
    taps_.clear();
    ends_.assign(1, 0);
  }

  void add(RoiTap<Real> tap) {
    if (tap.weight != 0) taps_.push_back(tap);
  }

  std::vector<RoiTap<Real>> taps_;
  std::vector<std::size_t> ends_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

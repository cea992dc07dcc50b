// Each class has a list of the boxes kept so far, and lanes run along it. Candidates come a round
// at a time: threads first try them against what earlier rounds kept, and then one settles the
// survivors in order.
#define HWY_TARGET_INCLUDE "backend/cpu/nms.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/nms.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kRound = 512;

template <class Real>
class KeptBoxes {
 public:
  std::int64_t size() const { return size_; }

  void add(const Real* box) {
    if (size_ % kStep == 0) chunks_.emplace_back();
    for (int side = 0; side < 4; ++side) chunks_.back()[side][size_ % kStep] = box[side];
    ++size_;
  }

  // Whether one from `first` on overlaps the box too much. A box that is not finite has no finite
  // area, which makes the ratio 0 or NaN.
  bool suppress(const Real* box, Real threshold, std::int64_t first) const {
    const Tag<Real> tag;
    const Vector<Real> area = splat((box[2] - box[0]) * (box[3] - box[1])), zero = splat(Real{});
    for (std::size_t at = first / kStep; at < chunks_.size(); ++at) {
      const auto left = load(chunks_[at][0].data()), top = load(chunks_[at][1].data());
      const auto right = load(chunks_[at][2].data()), bottom = load(chunks_[at][3].data());
      const auto width = hn::Min(right, splat(box[2])) - hn::Max(left, splat(box[0]));
      const auto height = hn::Min(bottom, splat(box[3])) - hn::Max(top, splat(box[1]));
      const auto meets = hn::And(width > zero, height > zero);
      if (hn::AllFalse(tag, meets)) continue;
      const auto common = width * height;
      const auto ratio = common / ((right - left) * (bottom - top) + area - common);
      if (!hn::AllFalse(tag, hn::And(meets, ratio > splat(threshold)))) return true;
    }
    return false;
  }

 private:
  static constexpr int kStep = kLanes<Real>;

  // A vector of each coordinate. Spare lanes hold empty boxes, which overlap nothing.
  std::vector<std::array<std::array<Real, kStep>, 4>> chunks_;
  std::int64_t size_ = 0;
};

template <class Real>
struct Candidate {
  const Real* box;
  KeptBoxes<Real>* rivals;
  std::int64_t tried;  // Of the rivals.
  bool is_dropped;
};

template <class Real>
std::int64_t suppress(const NmsViews& views, Real threshold) {
  const std::int64_t total = views.order.size(), most = views.kept.size();
  std::map<std::int64_t, KeptBoxes<Real>> classes;
  std::vector<Candidate<Real>> round;
  std::int64_t kept = 0;
  for (std::int64_t first = 0; first < total && kept < most; first += kRound) {
    const std::int64_t* order = views.order.data<std::int64_t>() + first;
    const std::int64_t count = std::min(kRound, total - first);
    round.clear();
    for (std::int64_t at = 0; at < count; ++at) {
      auto& rivals = classes[views.classes ? views.classes->data<std::int64_t>()[order[at]] : 0];
      round.push_back({views.boxes.data<Real>() + 4 * order[at], &rivals, rivals.size(), false});
    }
    parallel_for(count, 4 * kept / std::ssize(classes), [&](auto begin, auto end) {
      for (std::int64_t at = begin; at < end; ++at) {
        round[at].is_dropped = round[at].rivals->suppress(round[at].box, threshold, 0);
      }
    });
    for (std::int64_t at = 0; at < count && kept < most; ++at) {
      const auto [box, rivals, tried, is_dropped] = round[at];
      if (is_dropped || rivals->suppress(box, threshold, tried)) continue;
      rivals->add(box);
      views.kept.data<std::int64_t>()[kept++] = order[at];
    }
  }
  return kept;
}

struct Nms final : NmsKernels {
  void nms(Launch& /*launch*/, const NmsViews& views, double threshold) const override {
    visit_real_for(views.boxes.dtype, [&]<class Real>() {
      *views.kept_count.data<int>() =
          static_cast<int>(suppress(views, static_cast<Real>(threshold)));
    });
  }
};

}  // namespace

const NmsKernels& nms_kernels() { return instance<Nms>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

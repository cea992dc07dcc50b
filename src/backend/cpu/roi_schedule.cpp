#include "backend/cpu/roi_schedule.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/common/roi.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {
namespace {

// What is worked out about boxes is kept, so a task has this many at most, and a common table as
// many for each share.
std::int64_t longest_run(const RoiShape& shape) {
  constexpr std::int64_t kMostTaps = 1 << 20, kMostBoxes = 1024;
  const std::int64_t taps =
      std::int64_t{shape.height} + shape.width + shape.bin_rows + shape.bin_columns;
  return std::clamp<std::int64_t>(kMostTaps / taps, 1, kMostBoxes);
}

constexpr std::int64_t kLeastShareCost = 64 << 10;

std::vector<std::int64_t> images_of(const View& boxes, std::int64_t batch) {
  std::vector<std::int64_t> images(boxes.shape[0]);
  visit_real_for(boxes.dtype, [&]<class Real>() {
    for (std::int64_t box = 0; box < boxes.shape[0]; ++box) {
      images[box] = roi_image(boxes.data<Real>() + 5 * box, batch);
    }
  });
  return images;
}

}  // namespace

RoiSchedule::RoiSchedule(const View& boxes, const RoiShape& shape, int block, std::int64_t cost,
                         int shares_per_thread)
    : order_(boxes.shape[0]) {
  const std::vector<std::int64_t> images = images_of(boxes, shape.batch);
  const auto image_of = [&](std::int64_t box) { return images[box]; };
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::int64_t box) { return std::pair(images[box], box); });

  // Work is counted in blocks of boxes.
  const std::int64_t blocks = divide_up(shape.channels, block), work = std::ssize(order_) * blocks;
  const std::int64_t share =
      divide_up(work, std::clamp<std::int64_t>(cost / kLeastShareCost, 1,
                                               std::int64_t{thread_count()} * shares_per_thread));
  shares_.resize(divide_up(work, share));
  std::int64_t dealt = 0;
  bool are_boxes_common = false;
  for (std::span<const std::int64_t> rest = order_; !rest.empty();) {
    const std::int64_t image = image_of(rest.front());
    const std::int64_t left = std::ranges::upper_bound(rest, image, {}, image_of) - rest.begin();
    const std::int64_t count =
        divide_up(left, divide_up(left, std::min(share, longest_run(shape))));
    const auto next_share = [&] { return (dealt + count / 2) / share; };
    const std::int64_t first_share = next_share();
    for (int index = 0; index < blocks; ++index, dealt += count) {
      are_boxes_common |= next_share() != first_share;
      shares_[next_share()].push_back(
          {image, rest.first(count), nth_run(index, block, shape.channels)});
    }
    rest = rest.subspan(count);
  }
  if (are_boxes_common && std::ssize(order_) <= shares() * longest_run(shape)) common_ = order_;
}

}  // namespace tercet::impl::cpu

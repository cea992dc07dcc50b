#include "ops/nms.hpp"

#include <algorithm>
#include <cmath>

#include "backend/nms.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/shape.hpp"
#include "ops/sort.hpp"

namespace tercet::impl {
namespace {

void check_one_for_each_box(std::string_view name, const Array& array, Kinds kinds,
                            const Array& boxes) {
  const std::int64_t count = boxes.shape()[0];
  check_shape(name, array, {count}, fmt::format("[{}], one for each box", count));
  check_kinds(name, array.dtype(), kinds);
  check_same_device(name, array, "boxes", boxes);
}

// A float32 is above the threshold exactly if it is above this.
double rounded_down(double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return nearest > threshold ? std::nextafter(nearest, 0.F) : nearest;
}

}  // namespace

Array nms(const Array& boxes, const Array& scores, double iou_threshold,
          const std::optional<Array>& classes, std::optional<std::int64_t> max_output) {
  check_shape("boxes", boxes, {-1, 4}, "[K, 4]");
  check_real("boxes", boxes);
  check_one_for_each_box("scores", scores, kOrdered, boxes);
  if (classes) check_one_for_each_box("classes", *classes, kInteger, boxes);
  check_range("iou_threshold", iou_threshold, 0, 1);
  const std::int64_t count = boxes.shape()[0], most = max_output.value_or(count);
  if (count > kMaxSide) {
    fail(Fault::value, "there are {} boxes, past the limit of {}", count, kMaxSide);
  }
  if (most < 0) fail(Fault::value, "max_output must be at least 0, not {}", most);

  Device& device = boxes.device();
  Array kept({std::min(most, count)}, DType::int64, device);
  if (kept.is_empty()) return kept;
  const Array corners = dense(boxes, real_for(boxes.dtype()));
  const Array order = argsort(scores, 0, Direction::descending);
  const Array labels = classes ? dense(*classes, DType::int64) : order;
  const Array kept_count = zeros({1}, DType::int32, device);
  Call call(device);
  call.kernels().nms.nms(
      call,
      {.boxes = call.read(corners),
       .classes = classes ? std::optional(call.read(labels)) : std::nullopt,
       .order = call.read(order),
       .kept = call.write(kept),
       .kept_count = call.write(kept_count)},
      corners.dtype() == DType::float64 ? iou_threshold : rounded_down(iou_threshold));

  return slice(kept, 0, 0, to_item<std::int32_t>(kept_count));
}

}  // namespace tercet::impl

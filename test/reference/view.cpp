#include "reference/view.hpp"

#include <utility>
#include <vector>

namespace tercet::test::reference {
namespace {

Index stride_of(const Tensor& x, Index axis) {
  return product(Shape(x.shape().begin() + axis + 1, x.shape().end()));
}

std::vector<Index> offsets_along(const Tensor& x, Index axis, const Slice& range = {}) {
  const Index length = x.shape()[axis];
  const bool is_forward = range.step > 0;
  const auto resolve = [&](Index bound) { return bound < 0 ? bound + length : bound; };
  std::vector<Index> offsets;
  Index passed = 0;
  for (Index visit = 0; visit < length; ++visit) {
    const Index at = is_forward ? visit : length - 1 - visit;
    const auto is_before = [&](Index bound) {
      return is_forward ? at < resolve(bound) : at > resolve(bound);
    };
    if ((range.start && is_before(*range.start)) || (range.stop && !is_before(*range.stop)))
      continue;
    if (passed++ % range.step == 0) offsets.push_back(at * stride_of(x, axis));
  }
  return offsets;
}

// Takes every sum of one offset from each list.
Tensor select(const Tensor& x, const std::vector<std::vector<Index>>& offsets) {
  Shape shape;
  std::vector<Index> sources{0};
  for (const std::vector<Index>& axis : offsets) {
    shape.push_back(std::ssize(axis));
    for (const Index base : std::exchange(sources, {})) {
      for (const Index offset : axis) sources.push_back(base + offset);
    }
  }
  return x.gather(shape, sources);
}

}  // namespace

Tensor permute_dims(const Tensor& x, const Shape& axes) {
  std::vector<std::vector<Index>> offsets;
  for (const Index axis : axes) offsets.push_back(offsets_along(x, axis));
  return select(x, offsets);
}

Tensor slice(const Tensor& x, int axis, const Slice& range) {
  std::vector<std::vector<Index>> offsets(x.shape().size());
  for (int each = 0; each < std::ssize(offsets); ++each) {
    offsets[each] = offsets_along(x, each, each == axis ? range : Slice{});
  }
  return select(x, offsets);
}

}  // namespace tercet::test::reference

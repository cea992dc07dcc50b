#include "ops/merge.hpp"

#include <algorithm>

namespace tercet::impl {

Dims merge_axes(Dims shape, std::span<View> views, int least_rank) {
  int rank = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t extent = shape[axis];
    if (extent == 1) continue;
    const bool continues = rank > 0 && std::ranges::all_of(views, [&](const View& view) {
                             return view.strides[rank - 1] == view.strides[axis] * extent;
                           });
    if (!continues) shape[rank++] = 1;
    shape[rank - 1] *= extent;
    for (View& view : views) view.strides[rank - 1] = view.strides[axis];
  }

  // An only element counts as a dense run.
  const auto finished = [&](const Dims& dims, std::int64_t filler) {
    Dims result = rank == 0 ? Dims{1} : Dims(std::span(dims.begin(), rank));
    while (result.rank() < least_rank) result = result.with_inserted(0, filler);
    return result;
  };
  shape = finished(shape, 1);
  for (View& view : views) {
    view.shape = shape;
    view.strides = finished(view.strides, 0);
  }
  return shape;
}

}  // namespace tercet::impl

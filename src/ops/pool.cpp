#include "ops/pool.hpp"

#include <optional>

#include "backend/pool.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

Tiling tile_for_maxima(const Array& image, const Window& window) {
  check_ordered("x", image);
  const Tiling tiling = tile(image, window);
  check_windows_touch_image(tiling, window);
  return tiling;
}

Array empty_pooled(const Array& image, const Tiling& tiling, DType dtype) {
  return {image.shape().replace_last(2, {tiling.rows.count, tiling.columns.count}), dtype,
          image.device()};
}

void find_maxima(const Array& image, const Tiling& tiling, const Array& values,
                 const Array* indices) {
  if (values.is_empty()) return;
  const Array planes = as_planes(image);
  Call call(image.device());
  const auto index_view = indices != nullptr ? std::optional(call.write(*indices)) : std::nullopt;
  call.kernels().pool.max_pool(call, call.read(planes), call.write(values), index_view, tiling);
}

}  // namespace

Array max_pool2d(const Array& image, const Window& window) {
  const Tiling tiling = tile_for_maxima(image, window);
  Array values = empty_pooled(image, tiling, image.dtype());
  find_maxima(image, tiling, values, nullptr);
  return values;
}

std::pair<Array, Array> max_pool2d_with_argmax(const Array& image, const Window& window,
                                               DType index_dtype) {
  if (index_dtype != DType::int32 && index_dtype != DType::int64) {
    fail(Fault::type, "index_dtype must be int32 or int64, not {}", index_dtype);
  }
  const Tiling tiling = tile_for_maxima(image, window);
  const Array values = empty_pooled(image, tiling, image.dtype());
  const Array indices = empty_pooled(image, tiling, index_dtype);
  find_maxima(image, tiling, values, &indices);
  return {values, indices};
}

}  // namespace tercet::impl

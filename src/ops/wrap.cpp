#include "ops/wrap.hpp"

#include "backend/wrap.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

using Kernel = void (WrapKernels::*)(Launch&, const View&, const View&, const Tiling&) const;

Tiling tile_output(std::string_view name, const Array& terms, Size2 size, const Window& window) {
  check_kinds(name, terms.dtype(), kNumeric);
  check_plane("output_size", size);
  return tile(size, window);
}

Array add_windows(Kernel kernel, const Array& terms, const Tiling& tiling, const Dims& shape) {
  Array result(shape, terms.dtype(), terms.device());
  if (result.is_empty()) return result;
  const Array source = contiguous(terms), planes = as_planes(result);
  Call call(terms.device());
  (call.kernels().wrap.*kernel)(call, call.read(source), call.write(planes), tiling);
  return result;
}

}  // namespace

Array wrap(const Array& patches, Size2 output_size, const Window& window) {
  const Tiling tiling = tile_output("patches", patches, output_size, window);
  const Dims& shape = patches.shape();
  if (shape.rank() < 2 || shape[-2] != window_count(tiling) || shape[-1] != tap_count(tiling)) {
    fail(Fault::value,
         "patches must be [..., {}, {}] for {}x{} windows of {}x{}, but its shape is {}",
         window_count(tiling), tap_count(tiling), tiling.rows.count, tiling.columns.count,
         tiling.rows.size, tiling.columns.size, shape);
  }
  return add_windows(&WrapKernels::wrap, patches, tiling,
                     shape.replace_last(2, {output_size.height, output_size.width}));
}

Array fold(const Array& columns, Size2 output_size, const Window& window) {
  const Tiling tiling = tile_output("columns", columns, output_size, window);
  const Dims& shape = columns.shape();
  const int taps = tap_count(tiling);
  if (shape.rank() < 2 || shape[-2] % taps != 0 || shape[-1] != window_count(tiling)) {
    fail(Fault::value,
         "columns must be [..., C * {}, {}] for {}x{} windows of {}x{}, but its shape is {}", taps,
         window_count(tiling), tiling.rows.count, tiling.columns.count, tiling.rows.size,
         tiling.columns.size, shape);
  }
  return add_windows(
      &WrapKernels::fold, columns, tiling,
      shape.replace_last(2, {shape[-2] / taps, output_size.height, output_size.width}));
}

}  // namespace tercet::impl

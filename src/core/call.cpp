#include "core/call.hpp"

#include "backend/copy.hpp"

namespace tercet::impl {
namespace {

View run_of(void* memory, std::int64_t offset, std::int64_t count, DType dtype) {
  return {memory, offset, dtype, {1, count}, {count, 1}};
}

}  // namespace

View Call::read_staged(const Array& array) {
  const Layout& layout = array.layout();
  const auto [lowest, highest] = layout.reach();
  const std::int64_t count = highest - lowest + 1;
  void* const foreign = array.storage_->for_reading(stream_);
  const View staged = scratch({count}, array.dtype());
  if (array.dtype() == DType::bool_) {
    kernels().copy.convert(*this, {foreign, lowest, DType::uint8, {count}, {1}}, staged);
  } else {
    const DType part = part_of(array.dtype());
    kernels().copy.copy(*this, run_of(foreign, 2 * lowest + 1, 2 * count, part),
                        run_of(staged.memory, 0, 2 * count, part));
  }
  return {staged.memory, layout.offset - lowest, array.dtype(), layout.shape, layout.strides};
}

}  // namespace tercet::impl

// Kernels judge alignment by a view's offset alone. So a foreign pointer is rounded down to the
// alignment of the device's own memory, and the rest becomes the offset, as if it were a slice.
#include "ops/interop.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

// A stride that is never taken may hold anything.
Layout foreign_layout(const Dims& shape, const std::optional<Dims>& strides) {
  Layout layout = Layout::row_major(shape);
  if (!strides || shape.product() == 0) return layout;
  std::int64_t room = kMaxElements;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t stride = (*strides)[axis], steps = shape[axis] - 1;
    const std::int64_t longest = room / std::max<std::int64_t>(steps, 1);
    if (stride >= -longest && stride <= longest) {
      layout.strides[axis] = stride;
      room -= std::abs(stride) * steps;
    } else if (steps > 0) {
      fail(Fault::value, "with a stride of {} on axis {}, a {} array spans over 2^58 elements",
           stride, axis, shape);
    }
  }
  return layout;
}

// Where the layout's elements lie among `limit` bytes, if the first starts at `start`. Returns the
// lowest byte.
std::uint64_t check_placement(const Layout& layout, DType dtype, std::uint64_t start,
                              std::uint64_t limit, const char* space) {
  const std::int64_t unit = size_of(part_of(dtype));
  if (start % unit != 0) {
    fail(Fault::value,
         "the memory is misaligned: {} needs a multiple of {} bytes, but is {} past one", dtype,
         unit, start % unit);
  }
  const auto [lowest, highest] = layout.reach();
  const std::uint64_t before = -lowest * size_of(dtype), after = (highest + 1) * size_of(dtype);
  if (start < before || start > limit || limit - start < after) {
    fail(Fault::value, "the shape, strides and offset reach outside {}", space);
  }
  return start - before;
}

// The memory that kernels are given, and the bytes from there to the first element.
NativeHandle kernel_handle(const NativeHandle& given, const Layout& layout, DType dtype,
                           std::int64_t alignment, std::optional<std::int64_t> bytes) {
  if (alignment == 0) {
    check_placement(layout, dtype, given.byte_offset, bytes.value_or(0), "the buffer");
    return given;
  }
  constexpr std::uintptr_t kLast = std::numeric_limits<std::uintptr_t>::max();
  const auto address = reinterpret_cast<std::uintptr_t>(given.memory);
  if (given.byte_offset > kLast - address) {
    fail(Fault::value, "a byte offset of {} leaves the address space", given.byte_offset);
  }
  const std::uintptr_t start = address + given.byte_offset;
  const std::uintptr_t lowest = check_placement(layout, dtype, start, kLast, "the address space");
  const std::uintptr_t base = lowest - lowest % alignment;
  return {reinterpret_cast<void*>(base), start - base};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

Array adopt(ForeignArray foreign, Device& device) {
  device.check_usable();
  device.check_supports(foreign.dtype);
  Layout layout = foreign_layout(foreign.shape, foreign.strides);
  NativeHandle handle{};
  if (layout.shape.product() > 0) {
    if (foreign.handle.memory == nullptr) {
      fail(Fault::value, "the memory of a {} array is null", layout.shape);
    }
    InteropDriver& driver = device.driver();
    const ForeignMemory found = driver.inspect(foreign.handle.memory);
    if (found.is_read_only) foreign.exposure = Exposure::read_only;
    handle = kernel_handle(foreign.handle, layout, foreign.dtype, driver.alignment(), found.bytes);
  }
  const std::int64_t width = size_of(foreign.dtype);
  const bool is_skewed = handle.byte_offset % width != 0;
  layout.offset = static_cast<std::int64_t>(handle.byte_offset / width);

  // Memory that is Tercet's alone is trusted to be as Tercet would have made it.
  const bool needs_copy =
      foreign.exposure == Exposure::none &&
      (is_skewed || foreign.dtype == DType::bool_ || layout.may_overlap_itself());
  const auto storage = std::make_shared<Storage>(
      device, Block{.memory = handle.memory, .owner = std::move(foreign.owner)},
      needs_copy ? Exposure::read_only : foreign.exposure, is_skewed);
  storage->for_writing(current_stream(device));  // Other streams will wait for this one.
  const Array array(layout, foreign.dtype, storage);
  return needs_copy ? duplicate(array) : array;
}

NativeHandle native_handle(const Array& x, const std::shared_ptr<Stream>& stream, Use use) {
  x.device().check_usable();
  if (x.is_empty()) return {};
  x.evaluate();
  Storage& storage = *x.storage();
  void* memory = use == Use::write ? storage.for_writing(stream) : storage.for_reading(stream);
  const std::int64_t width = size_of(x.dtype());
  const std::size_t offset = x.layout().offset * width + (storage.is_skewed() ? width / 2 : 0);
  if (x.device().driver().alignment() == 0) return {memory, offset};
  return {static_cast<std::byte*>(memory) + offset, 0};
}

std::optional<Array> unshared(const Array& x, bool is_only_reference) {
  if (x.is_external()) return std::nullopt;
  // Few libraries take negative strides, and nobody could tell that this is a copy.
  const bool is_plain =
      !x.layout().may_overlap_itself() &&
      std::ranges::all_of(x.layout().strides, [](auto step) { return step >= 0; });
  if (is_only_reference && x.sharers() == 1 && is_plain) return std::nullopt;
  return duplicate(x);
}

void expose(const Array& x) {
  if (!x.is_external()) x.storage()->expose();
}

}  // namespace tercet::impl

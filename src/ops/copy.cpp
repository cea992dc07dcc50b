#include "ops/copy.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <utility>

#include "backend/copy.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "core/registry.hpp"
#include "ops/merge.hpp"

namespace tercet::impl {
namespace {

void check_byte_count(std::size_t given, const Dims& shape, DType dtype) {
  const std::int64_t needed = checked_size(shape) * size_of(dtype);
  if (std::cmp_not_equal(given, needed)) {
    fail(Fault::value, "a {} array of {} takes {} bytes, but the host data has {}", shape, dtype,
         needed, given);
  }
}

// Puts the axes in the order of the target's memory, and merges them down to two at least.
void simplify_axes(View& source, View& target) {
  std::array<int, kMaxRank> order{};
  std::iota(order.begin(), order.end(), 0);
  const int rank = target.shape.rank();
  std::ranges::sort(order, std::greater(),
                    [&](int axis) { return axis < rank ? std::abs(target.strides[axis]) : -1; });
  Dims shape = target.shape;
  std::array views{source, target};
  for (int at = 0; at < rank; ++at) {
    shape[at] = target.shape[order[at]];
    views[0].strides[at] = source.strides[order[at]];
    views[1].strides[at] = target.strides[order[at]];
  }
  merge_axes(shape, views, 2);
  source = views[0];
  target = views[1];
}

// If the copy is a transposition, moves the source's dense axis next to the last.
bool arrange_transposition(View& source, View& target) {
  if (target.strides[-1] != 1 || source.strides[-1] == 1) return false;
  for (int axis = 0; axis + 1 < source.shape.rank(); ++axis) {
    if (source.strides[axis] != 1 || source.shape[axis] == 1) continue;
    for (Dims* dims : {&source.shape, &source.strides, &target.shape, &target.strides}) {
      std::swap((*dims)[axis], (*dims)[-2]);
    }
    return true;
  }
  return false;
}

// For arrays of one shape, dtype and device.
void copy_elements(const Array& source, const Array& target) {
  Call call(target.device());
  View from = call.read(source);
  View to = call.write(target);
  simplify_axes(from, to);
  if (arrange_transposition(from, to)) {
    call.kernels().copy.transpose(call, from, to);
  } else {
    call.kernels().copy.copy(call, from, to);
  }
}

// For contiguous arrays of one size and device.
void convert_elements(const Array& source, const Array& target) {
  Call call(target.device());
  call.kernels().copy.convert(call, call.read(source), call.write(target));
}

std::span<std::byte> host_bytes(const View& x) {
  return {x.data<std::byte>(), static_cast<std::size_t>(x.bytes())};
}

Array download(const Array& x) {
  Array result(x.shape(), x.dtype(), host_device());
  to_host(x, host_bytes(Call(host_device()).write(result)));
  return result;
}

}  // namespace

void check_convertible(DType from, DType to) {
  if (is(from, kComplex) && is(to, kOrdered)) {
    fail(Fault::type, "converting {} to {} would drop the imaginary part", from, to);
  }
}

Array zeros(const Dims& shape, DType dtype, Device& device) {
  Array result(shape, dtype, device);
  if (result.is_empty()) return result;
  const Call call(device);
  call.queue().fill_zero(call.write(result));
  return result;
}

Array from_host(std::span<const std::byte> bytes, const Dims& shape, DType dtype, Device& device) {
  check_byte_count(bytes.size(), shape, dtype);
  // Kernels rely on bools being 0 or 1.
  const DType stored = dtype == DType::bool_ ? DType::uint8 : dtype;
  const Array result(shape, stored, device);
  if (!result.is_empty()) {
    const Call call(device);
    call.queue().upload(bytes.data(), call.write(result));
  }
  return astype(result, dtype);
}

void to_host(const Array& x, std::span<std::byte> bytes) {
  check_byte_count(bytes.size(), x.shape(), x.dtype());
  if (x.is_empty()) return;
  const Array source = contiguous(x);
  Call call(x.device());
  call.queue().download(call.read(source), bytes.data());
}

Array duplicate(const Array& x) {
  Array result(x.shape(), x.dtype(), x.device());
  if (!result.is_empty()) copy_elements(x, result);
  return result;
}

Array as_value(Array x) { return x.is_external() ? duplicate(x) : std::move(x); }

Array contiguous(const Array& x) { return x.layout().is_contiguous() ? x : duplicate(x); }

Array astype(const Array& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  check_convertible(x.dtype(), dtype);
  Array result(x.shape(), dtype, x.device());
  if (!result.is_empty()) convert_elements(contiguous(x), result);
  return result;
}

Array to_device(const Array& x, Device& device) {
  if (&x.device() == &device) return x;
  if (x.is_empty()) return {x.shape(), x.dtype(), device};
  Array staged = x.device().is_host() ? contiguous(x) : download(x);
  if (device.is_host()) return staged;
  Call call(staged.device());
  return from_host(host_bytes(call.read(staged)), x.shape(), x.dtype(), device);
}

Array reshape(const Array& x, const Dims& shape) {
  const Dims whole = infer_shape(x.shape(), shape);
  if (const std::optional<Layout> layout = x.layout().reshaped(whole)) {
    return x.with_layout(*layout);
  }
  return contiguous(x).with_layout(Layout::row_major(whole));
}

Array dense(const Array& x, DType dtype) { return contiguous(astype(x, dtype)); }

Array as_planes(const Array& x) {
  const Dims& shape = x.shape();
  const Array whole = contiguous(x);
  const Dims planes{shape.replace_last(2, {}).product(), shape[-2], shape[-1]};
  return whole.with_layout(Layout::row_major(planes, whole.layout().offset));
}

void overwrite(const Array& target, const Array& source) {
  std::ignore = source.layout().broadcast(target.shape());  // Fails before any work is done.
  Device& converter = source.device().supports(target.dtype()) ? source.device() : target.device();
  const Array values =
      to_device(astype(to_device(source, converter), target.dtype()), target.device());
  if (target.is_empty()) return;
  copy_elements(values.with_layout(values.layout().broadcast(target.shape())), target);
}

}  // namespace tercet::impl

#include "ops/gather.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/index.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "ops/merge.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// The table as the kernels see it: staying in place along the axis.
Layout first_row(const Array& table, int axis) {
  return table.layout().at(axis, 0).with_axis(axis, 1, 0);
}

Dims picked_shape(const Array& table, const Array& indices, int axis) {
  const Dims row = first_row(table, axis).shape;
  for (int other = 0; other < row.rank(); ++other) {
    if (row[other] != 1 && indices.shape()[other] != 1 && row[other] != indices.shape()[other]) {
      fail(Fault::value, "x is {} and indices is {}, which do not broadcast beside axis {}",
           table.shape(), indices.shape(), axis);
    }
  }
  return broadcast_shapes(row, indices.shape());
}

Lookup lookup_of(const Array& table, int axis, std::array<View, 3> views) {
  merge_axes(views[0].shape, views, 2);
  return {views[0], views[1], views[2], table.layout().strides[axis], table.shape()[axis]};
}

// Idle streams, on which the answer of a check comes back while later work runs.
class SideStreams {
 public:
  std::shared_ptr<Stream> take(Device& device) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<Stream>>& idle = idle_[&device];
    if (idle.empty()) return device.make_stream();
    std::shared_ptr<Stream> stream = std::move(idle.back());
    idle.pop_back();
    return stream;
  }

  void give_back(const std::shared_ptr<Stream>& stream) {
    const std::scoped_lock lock(mutex_);
    idle_[&stream->device()].push_back(stream);
  }

 private:
  std::mutex mutex_;
  std::map<const Device*, std::vector<std::shared_ptr<Stream>>> idle_;
};

// An int32 that is not 0 if one of the dense indices is below `low` or above `high`.
Array flag_outside(const Array& run, std::int64_t low, std::int64_t high) {
  Array flag = zeros({}, DType::int32, run.device());
  Call call(run.device());
  call.kernels().index.flag_outside(call, call.read(run), low, high, call.write(flag));
  return flag;
}

// A lookup is harmless whatever its indices, so a long one starts before their check is known. The
// host then waits for the check alone, and the device is never left without work.
Array gather_checked(const Array& table, const Array& indices, int axis) {
  constexpr std::int64_t kLongLookupBytes = 8 << 20;
  Device& device = table.device();
  const std::int64_t extent = table.shape()[axis];
  const std::int64_t count = checked_size(picked_shape(table, indices, axis));
  if (device.is_host() || count < kLongLookupBytes / size_of(table.dtype())) {
    check_indices(indices, axis, extent);
    return gather(table, indices, axis);
  }
  const Array flag = flag_outside(contiguous(indices), -extent, extent - 1);
  const View answer = Call(device).read(flag);
  const std::shared_ptr<Stream> side = instance<SideStreams>().take(device);
  side->wait_for(*current_stream(device));
  Array picked = gather(table, indices, axis);
  std::int32_t is_raised = 0;
  side->queue().download(answer, &is_raised);
  instance<SideStreams>().give_back(side);
  if (is_raised != 0) check_indices(indices, axis, extent);
  return picked;
}

Array prepared_indices(const Array& x, const Array& indices) {
  check_kinds("indices", indices.dtype(), kInteger);
  check_same_device("x", x, "indices", indices);
  return as_indices(indices);
}

}  // namespace

Array as_indices(const Array& integers) {
  if (integers.dtype() != DType::uint64) return cast(integers, DType::int64);
  return cast(apply(Function::minimum, {integers, std::numeric_limits<std::int64_t>::max()}),
              DType::int64);
}

std::optional<std::int64_t> find_outside(const Array& indices, std::int64_t low,
                                         std::int64_t high) {
  if (indices.is_empty()) return std::nullopt;
  const Array run = contiguous(indices);
  if (to_item<std::int32_t>(flag_outside(run, low, high)) == 0) return std::nullopt;
  const auto values = to_vector<std::int64_t>(run);
  return *std::ranges::find_if(values,
                               [&](std::int64_t value) { return value < low || value > high; });
}

void check_index(std::int64_t index, int axis, std::int64_t extent) {
  if (index < -extent || index >= extent) {
    fail(Fault::index, "index {} is out of range for axis {}, whose extent is {}", index, axis,
         extent);
  }
}

void check_indices(const Array& indices, int axis, std::int64_t extent) {
  if (const auto wrong = find_outside(indices, -extent, extent - 1))
    check_index(*wrong, axis, extent);
}

Array gather(const Array& table, const Array& indices, int axis) {
  const Dims shape = picked_shape(table, indices, axis);
  if (table.shape()[axis] == 0) return zeros(shape, table.dtype(), table.device());
  Array picked(shape, table.dtype(), table.device());
  if (picked.is_empty()) return picked;
  Call call(table.device());
  View rows = call.read(table);
  rows.shape = shape;
  rows.strides = first_row(table, axis).broadcast(shape).strides;
  call.kernels().index.gather(
      call,
      lookup_of(table, axis, {rows, call.read(broadcast_to(indices, shape)), call.write(picked)}));
  return picked;
}

void scatter(const Array& table, const Array& indices, int axis, const Array& values) {
  const Dims shape = picked_shape(table, indices, axis);
  const Array picked = broadcast_to(values, shape);
  if (picked.is_empty() || table.shape()[axis] == 0) return;
  Call call(table.device());
  call.kernels().index.scatter(
      call, lookup_of(table, axis,
                      {call.write(table.with_layout(first_row(table, axis).broadcast(shape))),
                       call.read(broadcast_to(indices, shape)), call.read(picked)}));
}

void scatter_in_order(const Array& table, const Array& indices, int axis, const Array& values) {
  constexpr std::int64_t kMostAtOnce = std::int64_t{1} << 30;
  const Array run = contiguous(indices);
  const Array picked =
      broadcast_to(values, picked_shape(table, along(run, axis, table.rank()), axis));
  if (picked.is_empty()) return;
  const std::int64_t extent = table.shape()[axis];
  for (std::int64_t start = 0; start < run.size(); start += kMostAtOnce) {
    const Array part = slice(run, 0, start, start + kMostAtOnce);
    const Array kept(part.shape(), DType::int64, part.device());
    const std::int64_t slots =
        std::min<std::int64_t>(extent, std::bit_ceil<std::uint64_t>(2 * part.size()));
    const Array latest = zeros({slots}, DType::int32, part.device());
    Call call(table.device());
    call.kernels().index.drop_repeats(call, call.read(part), extent, call.write(latest),
                                      call.write(kept));
    scatter(table, along(kept, axis, table.rank()), axis,
            slice(picked, axis, start, start + kMostAtOnce));
  }
}

Array take(const Array& x, const Array& indices, std::optional<std::int64_t> axis,
           bool is_checked) {
  const Array table = axis ? x : flatten(x);
  const int at = checked_axis(axis.value_or(0), table.rank());
  Dims shape = table.shape().without(at);
  for (int added = 0; added < indices.rank(); ++added) {
    shape = shape.with_inserted(at + added, indices.shape()[added]);
  }
  const Array run = along(flatten(prepared_indices(table, indices)), at, table.rank());
  return reshape((is_checked ? gather_checked : gather)(table, run, at), shape);
}

Array take_along_axis(const Array& x, const Array& indices, std::int64_t axis, bool is_checked) {
  const int at = checked_axis(axis, x.rank());
  if (indices.rank() != x.rank()) {
    fail(Fault::value, "indices must have {} dimensions, as x does, not {}", x.rank(),
         indices.rank());
  }
  return (is_checked ? gather_checked : gather)(x, prepared_indices(x, indices), at);
}

}  // namespace tercet::impl

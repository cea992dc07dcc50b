#include "ops/external.hpp"

#include <cstdint>
#include <utility>

#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/interop.hpp"

namespace tercet::impl {
namespace {

// The first byte, and the one past the last.
std::pair<std::uintptr_t, std::uintptr_t> addresses_of(const Array& x) {
  const auto first = reinterpret_cast<std::uintptr_t>(
      native_handle(x, current_stream(x.device()), Use::read).memory);
  const auto [lowest, highest] = x.layout().reach();
  const std::int64_t offset = x.layout().offset, width = size_of(x.dtype());
  return {first + (lowest - offset) * width, first + (highest + 1 - offset) * width};
}

// The same memory may have been imported twice.
bool may_share_elements(const Array& a, const Array& b) {
  if (!a.is_external() || !b.is_external() || &a.device() != &b.device()) return false;
  if (a.is_empty() || b.is_empty()) return false;
  const auto meet = [](auto one, auto other) {
    return one.first < other.second && other.first < one.second;
  };
  if (a.device().driver().alignment() != 0) return meet(addresses_of(a), addresses_of(b));

  // Two handles do not tell whether one is a part of the other.
  const auto offsets_of = [](const Array& x) {
    const auto [lowest, highest] = x.layout().reach();
    return std::pair(lowest, highest + 1);
  };
  return !a.shares_storage_with(b) || meet(offsets_of(a), offsets_of(b));
}

// The real or the imaginary parts, where they lie.
Array parts_in_place(const Array& x, int part) {
  Layout layout = x.layout();
  for (int axis = 0; axis < x.rank(); ++axis) layout.strides[axis] *= 2;
  layout.offset = 2 * layout.offset + part + (x.storage()->is_skewed() ? 1 : 0);
  return {layout, part_of(x.dtype()), x.storage()};
}

}  // namespace

void check_writable(const Array& target) {
  if (target.is_read_only()) fail(Fault::value, "the destination is read-only");
  if (target.layout().may_overlap_itself()) {
    fail(Fault::value,
         "the destination is external memory whose elements overlap, as in a broadcast");
  }
}

Array apart_from(const Array& target, const Array& source) {
  return may_share_elements(target, source) ? duplicate(source) : source;
}

void overwrite_external(const Array& target, const Array& source) {
  check_writable(target);
  if (!target.storage()->is_skewed()) return overwrite(target, apart_from(target, source));
  const Array aligned(target.shape(), target.dtype(), target.device());
  overwrite(aligned, source);
  for (const int part : {0, 1}) {
    overwrite(parts_in_place(target, part), parts_in_place(aligned, part));
  }
}

}  // namespace tercet::impl

#include "ops/checks.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/fail.hpp"

namespace tercet::impl {

void check_plane(std::string_view what, Size2 size) {
  if (size.height < 0 || size.width < 0) {
    fail(Fault::value, "{} must not be negative, but is {}x{}", what, size.height, size.width);
  }
  if (size.height > kMaxSide || size.width > kMaxSide || size.height * size.width > kMaxPlane) {
    fail(Fault::value, "{} is {}x{}, past the limit of {} elements, or {} on a side", what,
         size.height, size.width, kMaxPlane, kMaxSide);
  }
}

void check_channels(std::int64_t channels) {
  if (channels > kMaxSide) {
    fail(Fault::value, "x has {} channels, past the limit of {}", channels, kMaxSide);
  }
}

Size2 check_image(std::string_view name, const Array& image) {
  if (image.rank() < 2) {
    fail(Fault::value, "{} must be [..., H, W], but its shape is {}", name, image.shape());
  }
  const Size2 size{image.shape()[-2], image.shape()[-1]};
  check_plane("the image", size);
  return size;
}

Size2 check_input_shape(const Dims& shape, bool needs_four_axes) {
  const bool has_axes = needs_four_axes ? shape.rank() == 4 : shape.rank() >= 2;
  if (!has_axes || std::ranges::min(shape) < 0) {
    fail(Fault::value, "input_shape must be {}, with no negative extent, not {}",
         needs_four_axes ? "(N, C, H, W)" : "[..., H, W]", shape);
  }
  const Size2 size{shape[-2], shape[-1]};
  check_plane("input_shape's plane", size);
  checked_size(shape);
  return size;
}

void check_shape(std::string_view name, const Array& array, const Dims& pattern,
                 std::string_view form) {
  bool matches = array.rank() == pattern.rank();
  for (int axis = 0; matches && axis < pattern.rank(); ++axis) {
    matches = pattern[axis] < 0 || pattern[axis] == array.shape()[axis];
  }
  if (!matches) fail(Fault::value, "{} must be {}, but its shape is {}", name, form, array.shape());
}

void check_matrices(std::string_view name, const Array& array) {
  if (array.rank() < 2)
    fail(Fault::value, "{} must be [..., M, N], but its shape is {}", name, array.shape());
}

void check_same_device(std::string_view name, const Array& array, std::string_view other_name,
                       const Array& other) {
  if (&array.device() != &other.device()) {
    fail(Fault::value, "{} is on {}, but {} is on {}; move one with to_device", name,
         array.device().id(), other_name, other.device().id());
  }
}

void check_matches_x(std::string_view name, const Array& array, const Array& x) {
  check_same_device(name, array, "x", x);
  if (array.dtype() != x.dtype()) {
    fail(Fault::type, "{} must be {} like x, not {}", name, x.dtype(), array.dtype());
  }
}

void check_kinds(std::string_view name, DType dtype, Kinds kinds) {
  if (is(dtype, kinds)) return;
  std::vector<std::string_view> words;
  if ((kinds & kBoolean) != 0) words.emplace_back("bool");
  if ((kinds & kInteger) != 0) words.emplace_back("integer");
  if ((kinds & kReal) != 0) words.emplace_back("float");
  if ((kinds & kComplex) != 0) words.emplace_back("complex");
  std::string list(words.front() == "integer" ? "an " : "a ");
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at > 0) list += at + 1 < words.size() ? ", " : " or ";
    list += words[at];
  }
  fail(Fault::type, "{} must have {} dtype, not {}", name, list, dtype);
}

void check_real(std::string_view name, const Array& array) {
  check_kinds(name, array.dtype(), kReal);
}

void check_ordered(std::string_view name, const Array& array) {
  check_kinds(name, array.dtype(), kOrdered);
}

void check_pixels(std::string_view name, const Array& array) {
  if (!is_pixel(array.dtype())) {
    fail(Fault::type, "{} must have a float dtype or uint8, not {}", name, array.dtype());
  }
}

void check_coordinates(std::string_view name, const Array& coordinates, const Array& data) {
  const DType dtype = coordinates.dtype();
  const bool has_choice = is(data.dtype(), kReal) && data.dtype() != DType::float32;
  if (dtype == DType::float32 || (has_choice && dtype == data.dtype())) return;
  fail(Fault::type, "{} must be float32{} for {} data, not {}", name,
       has_choice ? fmt::format(" or {}", data.dtype()) : "", data.dtype(), dtype);
}

void check_range(std::string_view name, double value, double low, double high) {
  const bool is_in_range = value >= low && value <= high;  // False for NaN.
  if (!is_in_range) fail(Fault::value, "{} must be from {} to {}, not {}", name, low, high, value);
}

}  // namespace tercet::impl

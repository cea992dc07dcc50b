#include "ops/window.hpp"

#include <algorithm>
#include <string>

#include "base/arithmetic.hpp"
#include "core/fail.hpp"

namespace tercet::impl {
namespace {

void check_positive(std::string_view name, Size2 size) {
  if (std::min(size.height, size.width) < 1 || std::max(size.height, size.width) > kMaxSide) {
    fail(Fault::value, "{} must be from 1 to {}, not {}x{}", name, kMaxSide, size.height,
         size.width);
  }
}

std::string describe(const Padding& padding) {
  const auto [top, bottom, left, right] = padding;
  if (top != bottom || left != right) {
    return fmt::format("(({}, {}), ({}, {}))", top, bottom, left, right);
  }
  return top == left ? std::to_string(top) : fmt::format("({}, {})", top, left);
}

std::string describe(const Window& window) {
  std::string text = fmt::format("a {}x{} window", window.size.height, window.size.width);
  if (window.dilation.height > 1 || window.dilation.width > 1) {
    text += fmt::format(" with dilation {}x{}", window.dilation.height, window.dilation.width);
  }
  return text;
}

struct Axis {
  std::int64_t length, size, stride, dilation, before, after;

  std::int64_t padded() const { return before + length + after; }
  std::int64_t span() const { return dilation * (size - 1) + 1; }

  WindowAxis place(bool ceil_mode) const {
    const std::int64_t room = padded() - span();
    std::int64_t count = (ceil_mode ? divide_up(room, stride) : room / stride) + 1;
    if (ceil_mode && (count - 1) * stride >= length + before) --count;
    const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
    return {narrow(length),   narrow(size),   narrow(stride),
            narrow(dilation), narrow(before), narrow(count)};
  }
};

bool windows_touch_image(const WindowAxis& axis) {
  const auto touches = [&](int window) {
    const Range taps = real_taps(axis, window);
    return taps.begin < taps.end;
  };
  if (axis.count == 0) return true;
  if (!touches(0) || !touches(axis.count - 1)) return false;
  if (axis.dilation <= axis.length) return true;

  // The image can fall between two taps. Where taps land repeats from window to window, and only
  // `length` landings are good, so a miss shows early or never.
  for (int window = 1; window < std::min(axis.count, axis.length + 1); ++window) {
    if (!touches(window)) return false;
  }
  return true;
}

}  // namespace

Tiling tile(const Array& image, const Window& window) {
  return tile(check_image("x", image), window);
}

Tiling tile(Size2 plane, const Window& window) {
  check_positive(window.size_name, window.size);
  check_positive("stride", window.stride);
  check_positive("dilation", window.dilation);
  const auto [top, bottom, left, right] = window.padding;
  if (std::min({top, bottom, left, right}) < 0 || std::max({top, bottom, left, right}) > kMaxSide) {
    fail(Fault::value, "padding must be from 0 to {}, not {}", kMaxSide, describe(window.padding));
  }

  const Axis rows{
      plane.height, window.size.height, window.stride.height, window.dilation.height, top, bottom};
  const Axis columns{
      plane.width, window.size.width, window.stride.width, window.dilation.width, left, right};
  check_plane("the padded image", {rows.padded(), columns.padded()});
  if (rows.span() > rows.padded() || columns.span() > columns.padded()) {
    fail(Fault::value, "{} does not fit a {}x{} image with padding {}", describe(window),
         plane.height, plane.width, describe(window.padding));
  }
  return {rows.place(window.ceil_mode), columns.place(window.ceil_mode)};
}

void check_windows_touch_image(const Tiling& tiling, const Window& window) {
  if (!windows_touch_image(tiling.rows) || !windows_touch_image(tiling.columns)) {
    fail(Fault::value, "{} would hold only padding somewhere on a {}x{} image with padding {}",
         describe(window), tiling.rows.length, tiling.columns.length, describe(window.padding));
  }
}

}  // namespace tercet::impl

#include "io/print.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "io/print_numbers.hpp"
#include "io/python_tuple.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

constexpr std::string_view kOpening = "Array(";
constexpr std::string_view kGap = "...";

void check_at_least(const char* name, std::int64_t value, std::int64_t least) {
  if (value < least) fail(Fault::value, "{} must be at least {}, not {}", name, least, value);
}

// How many positions of each axis are shown. Of an axis that is cut, half are from each end.
Dims shown_shape(const Dims& shape, const PrintOptions& options) {
  Dims shown = shape;
  if (shape.product() <= options.threshold) return shown;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if ((shape[axis] - 1) / 2 >= options.edge_items) shown[axis] = 2 * options.edge_items;
  }
  // Six positions on each of eight axes would still be over a million elements.
  for (int axis = 0; axis < shape.rank() - 2 && shown.product() > options.threshold; ++axis) {
    shown[axis] = std::min<std::int64_t>(shown[axis], 2);
  }
  return shown;
}

// Copies the corners of x into a small array on the same device.
Array gather(const Array& x, const Dims& shown) {
  if (shown == x.shape()) return x;
  Array result(shown, x.dtype(), x.device());
  std::vector<std::pair<Layout, Layout>> corners{{result.layout(), x.layout()}};
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (shown[axis] == x.shape()[axis]) continue;
    const std::int64_t edge = shown[axis] / 2;
    for (const auto& [to, from] : std::exchange(corners, {})) {
      corners.emplace_back(to.sliced(axis, 0, edge, 1), from.sliced(axis, 0, edge, 1));
      corners.emplace_back(to.sliced(axis, -edge, {}, 1), from.sliced(axis, -edge, {}, 1));
    }
  }
  for (const auto& [to, from] : corners) overwrite(result.with_layout(to), x.with_layout(from));
  return result;
}

// Text that knows how long its last line is.
class Page {
 public:
  void write(std::string_view text) { text_ += text; }
  void repeat(char letter, std::int64_t count) { text_.append(count, letter); }

  // Writes a comma, and starts a line.
  void break_line(int newlines, std::int64_t indent) {
    write(",");
    repeat('\n', newlines);
    line_start_ = std::ssize(text_);
    repeat(' ', indent);
  }

  // Writes a comma and the word, which starts a line if it would end past the margin.
  void flow(std::string_view word, std::int64_t indent, std::int64_t margin) {
    const std::string_view comma = ", ";
    if (std::ssize(text_) - line_start_ + std::ssize(comma) + std::ssize(word) > margin) {
      break_line(1, indent);
    } else {
      write(comma);
    }
    write(word);
  }

  std::string text() && { return std::move(text_); }

 private:
  std::string text_;
  std::int64_t line_start_ = 0;
};

// Moves to the next position in row-major order, which must exist. Returns the axis that went up.
int advance(Dims& position, const Dims& shape) {
  int axis = shape.rank() - 1;
  while (++position[axis] == shape[axis]) position[axis--] = 0;
  return axis;
}

void write_rows(Page& page, const std::vector<std::string>& words, const Dims& shown,
                const Dims& shape, std::int64_t line_width) {
  const int rank = shape.rank();
  const std::int64_t margin = line_width - rank - 1;  // Any line may have to close every bracket.
  Dims position = shown;
  for (int axis = 0; axis < rank; ++axis) position[axis] = 0;

  page.repeat('[', rank);
  page.write(words.front());
  for (const std::string& word : std::span(words).subspan(1)) {
    const int axis = advance(position, shown);
    const bool follows_gap = shown[axis] < shape[axis] && position[axis] == shown[axis] / 2;
    const std::int64_t indent = std::ssize(kOpening) + axis + 1;
    const int depth = rank - 1 - axis;
    if (depth == 0) {
      if (follows_gap) page.flow(kGap, indent, margin);
      page.flow(word, indent, margin);
      continue;
    }
    page.repeat(']', depth);
    if (follows_gap) {
      page.break_line(depth, indent);
      page.write(kGap);
    }
    page.break_line(depth, indent);
    page.repeat('[', depth);
    page.write(word);
  }
  page.repeat(']', rank);
}

std::string closing(const Array& x, bool is_shape_evident) {
  std::string text = is_shape_evident ? "" : fmt::format("shape={}, ", python_tuple(x.shape()));
  text += fmt::format("dtype={}", x.dtype());
  if (!x.device().is_host()) text += fmt::format(", device='{}'", x.device().id());
  return text + ')';
}

}  // namespace

std::string to_string(const Array& x, const PrintOptions& options) {
  check_at_least("precision", options.precision, 0);
  check_at_least("threshold", options.threshold, 0);
  check_at_least("edge_items", options.edge_items, 1);
  check_at_least("line_width", options.line_width, 1);

  const Dims shown = shown_shape(x.shape(), options);
  Page page;
  page.write(kOpening);
  if (x.is_empty()) {
    page.write("[]");
  } else {
    write_rows(page, print_numbers(gather(x, shown), options.precision), shown, x.shape(),
               options.line_width);
  }
  const bool is_shape_evident = x.is_empty() ? x.rank() == 1 : shown == x.shape();
  page.flow(closing(x, is_shape_evident), std::ssize(kOpening), options.line_width);
  return std::move(page).text();
}

}  // namespace tercet::impl

// How an expression gets a block of an input: in place if it lies in one dense row, from a copy
// that serves many blocks if the input repeats, and else gathered.
#if defined(TERCET_CPU_FEED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_FEED_INL
#undef TERCET_CPU_FEED_INL
#else
#define TERCET_CPU_FEED_INL
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "backend/cpu/strided-inl.hpp"
#include "backend/launch.hpp"
#include "backend/portable/divider.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// The elements from a position on, in row-major order.
template <class Word>
void gather_block(const View& view, std::int64_t position, Word* to, std::int64_t count) {
  const std::int64_t width = view.shape[-1], step = view.strides[-1];
  const bool has_rows = view.shape.rank() > 1;
  const std::int64_t height = has_rows ? view.shape[-2] : 1,
                     pitch = has_rows ? view.strides[-2] : 0;
  while (count > 0) {
    const Word* from = view.data<Word>();
    std::array<std::int64_t, kMaxRank> place{};  // From the last axis back.
    for (std::int64_t rest = position, axis = 0; rest != 0; ++axis) {
      place[axis] = rest % view.shape[-1 - axis];
      rest /= view.shape[-1 - axis];
      from += place[axis] * view.strides[-1 - axis];
    }
    const std::int64_t columns = std::min(count, width - place[0]);
    const std::int64_t rows = columns < width ? 1 : std::min(count / width, height - place[1]);
    if (columns >= 8) {
      for (std::int64_t row = 0; row < rows; ++row) {
        gather_run(from + row * pitch, step, to + row * columns, columns);
      }
    } else {
      for (std::int64_t column = 0; column < columns; ++column) {
        for (std::int64_t row = 0; row < rows; ++row) {
          to[row * columns + column] = from[row * pitch + column * step];
        }
      }
    }
    position += rows * columns;
    to += rows * columns;
    count -= rows * columns;
  }
}

class Feed {
 public:
  // Its buffer must hold two blocks, or else the whole input with padding.
  Feed(const View& view, int block) : view_(&view), block_(block), width_(size_of(view.dtype)) {
    const int rank = view.shape.rank();
    int axis = -1;
    std::int64_t span = 1;
    for (; axis >= -rank && view.strides[axis] == span; --axis) span *= view.shape[axis];
    is_dense_ = axis < -rank;
    row_ = divider_of(span);

    // A period is the last axes before the first that is broadcast.
    for (axis = -1, span = 1; axis >= -rank && view.strides[axis] != 0; --axis) {
      span *= view.shape[axis];
    }
    if (axis < -rank || span > block) return;
    period_ = divider_of(span);
    stretch_ = divider_of(span * view.shape[axis]);
  }

  bool is_dense() const { return is_dense_; }

  // Any elements from `count` to `padded` are the input's too.
  const void* read(std::int64_t first, int count, int padded, void* buffer) {
    if (is_dense_ && padded == count) return view_->data<std::byte>() + first * width_;
    if (row_.divisor >= padded && divide(first, row_).remainder + padded <= row_.divisor) {
      return address_of(first);
    }
    const Division place = divide(first, stretch_);
    if (place.remainder + padded > stretch_.divisor) {
      held_ = -1;
      gather(first, count, padded, buffer);
      return buffer;
    }
    if (held_ != place.quotient) {
      const auto length = static_cast<int>(std::min(stretch_.divisor, block_ + period_.divisor));
      gather(first - place.remainder, length, length, buffer);
      held_ = place.quotient;
    }
    return static_cast<std::byte*>(buffer) + divide(place.remainder, period_).remainder * width_;
  }

 private:
  const std::byte* address_of(std::int64_t position) const {
    std::int64_t offset = 0;
    for (int axis = -1; position != 0; position /= view_->shape[axis--]) {
      offset += position % view_->shape[axis] * view_->strides[axis];
    }
    return view_->data<std::byte>() + offset * width_;
  }

  HWY_NOINLINE void gather(std::int64_t first, int count, int padded, void* buffer) const {
    visit_word(view_->dtype, [&]<class Word>() {
      auto* words = static_cast<Word*>(buffer);
      gather_block(*view_, first, words, count);
      std::fill(words + count, words + padded, words[0]);
    });
  }

  const View* view_;
  int block_;
  std::int64_t width_;
  bool is_dense_ = false;
  Divider row_{};

  // Within a stretch, the values repeat with the period.
  Divider period_ = divider_of(1), stretch_ = divider_of(1);
  std::int64_t held_ = -1;  // The stretch whose start is in the buffer.
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Copies go by blocks of the last two axes. A transposed block is turned in registers, square by
// square, into a buffer that stays in the first-level cache, so that both arrays are walked in
// rows.
#define HWY_TARGET_INCLUDE "backend/cpu/copy.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/copy.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/cpu/strided-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class Word>
struct Block {
  const Word* from;
  Word* to;
  std::int64_t rows, columns;
};

template <class Word, class Body>
void for_each_block(const View& source, const View& target, std::int64_t block_rows,
                    std::int64_t block_columns, const Body& body) {
  Dims steps = target.shape, counts = target.shape;
  for (int axis = 0; axis < steps.rank(); ++axis) steps[axis] = 1;
  steps[-2] = block_rows;
  steps[-1] = block_columns;
  for (const int axis : {-2, -1}) counts[axis] = divide_up(counts[axis], steps[axis]);
  const std::int64_t block_count = counts.product();
  parallel_for(block_count, 2 * target.bytes() / block_count, [&](auto begin, auto end) {
    for (std::int64_t index = begin; index < end; ++index) {
      Block<Word> block{source.data<Word>(), target.data<Word>(), 0, 0};
      std::int64_t rest = index;
      for (int axis = -1; axis >= -counts.rank(); --axis) {
        const std::int64_t step = steps[axis];
        const std::int64_t position = rest % counts[axis] * step;
        rest /= counts[axis];
        block.from += position * source.strides[axis];
        block.to += position * target.strides[axis];
        if (axis == -1) block.columns = std::min(step, target.shape[axis] - position);
        if (axis == -2) block.rows = std::min(step, target.shape[axis] - position);
      }
      body(block);
    }
  });
}

template <class Word>
void copy_words(const View& source, const View& target) {
  constexpr std::int64_t kBlockSize = (64 << 10) / sizeof(Word);
  const std::int64_t columns = std::min(target.shape[-1], kBlockSize);
  const std::int64_t from_row = source.strides[-2], from_column = source.strides[-1];
  const std::int64_t to_row = target.strides[-2], to_column = target.strides[-1];
  for_each_block<Word>(source, target, kBlockSize / columns, columns, [=](Block<Word> block) {
    if (to_column == 1 && block.columns >= 8) {
      for (std::int64_t row = 0; row < block.rows; ++row) {
        gather_run(block.from + row * from_row, from_column, block.to + row * to_row,
                   block.columns);
      }
      return;
    }
    // Short rows, such as interleaved channels, go column by column.
    for (std::int64_t column = 0; column < block.columns; ++column) {
      for (std::int64_t row = 0; row < block.rows; ++row) {
        block.to[row * to_row + column * to_column] =
            block.from[row * from_row + column * from_column];
      }
    }
  });
}

// The side of a square whose rows are 16 bytes each.
template <class Word>
constexpr int kSquare = 16 / sizeof(Word);

// log2(side) perfect shuffles transpose a square.
template <class Word>
HWY_INLINE void transpose_square(const Word* from, std::int64_t from_pitch, Word* to,
                                 std::int64_t to_pitch) {
  constexpr int kSide = kSquare<Word>;
  if constexpr (kSide == 1) {
    *to = *from;
  } else {
    const hn::Full128<Word> tag;
    std::array<hn::Vec<decltype(tag)>, kSide> rows;
    for (int row = 0; row < kSide; ++row) rows[row] = hn::LoadU(tag, from + row * from_pitch);
    for (int round = 1; round < kSide; round *= 2) {
      const auto old = rows;
      for (int row = 0; row < kSide / 2; ++row) {
        rows[2 * row] = hn::InterleaveLower(tag, old[row], old[row + kSide / 2]);
        rows[2 * row + 1] = hn::InterleaveUpper(tag, old[row], old[row + kSide / 2]);
      }
    }
    for (int row = 0; row < kSide; ++row) hn::StoreU(rows[row], tag, to + row * to_pitch);
  }
}

template <class Word>
void transpose_words(const View& source, const View& target) {
  constexpr std::int64_t kTile = sizeof(Word) <= 4 ? 64 : 32;
  constexpr std::int64_t kSide = kSquare<Word>, kCacheLine = 64;
  const std::int64_t from_pitch = source.strides[-1], to_pitch = target.strides[-2];
  for_each_block<Word>(source, target, kTile, kTile, [=](Block<Word> block) {
    alignas(64) std::array<Word, kTile * kTile> tile;
    const std::int64_t whole_rows = block.rows / kSide * kSide;
    const std::int64_t whole_columns = block.columns / kSide * kSide;
    for (std::int64_t column = 0; column < whole_columns; column += kSide) {
      // The processor does not foresee so many short rows, and each store would wait for its line.
      for (std::int64_t row = column; row < std::min(column + kSide, block.rows); ++row) {
        for (std::int64_t at = 0; at < block.columns; at += kCacheLine / sizeof(Word)) {
          __builtin_prefetch(block.to + row * to_pitch + at, 0, 2);
        }
      }
      for (std::int64_t row = 0; row < whole_rows; row += kSide) {
        transpose_square(block.from + column * from_pitch + row, from_pitch,
                         &tile[row * kTile + column], kTile);
      }
    }
    for (std::int64_t row = 0; row < block.rows; ++row) {
      Word* to = block.to + row * to_pitch;
      const std::int64_t turned = row < whole_rows ? whole_columns : 0;
      std::memcpy(to, &tile[row * kTile], turned * sizeof(Word));
      for (std::int64_t column = turned; column < block.columns; ++column) {
        to[column] = block.from[column * from_pitch + row];
      }
    }
  });
}

struct Copy final : CopyKernels {
  void copy(Launch& /*launch*/, const View& source, const View& target) const override {
    visit_word(source.dtype, [&]<class Word>() { copy_words<Word>(source, target); });
  }

  void transpose(Launch& /*launch*/, const View& source, const View& target) const override {
    visit_word(source.dtype, [&]<class Word>() { transpose_words<Word>(source, target); });
  }

  void convert(Launch& /*launch*/, const View& source, const View& target) const override {
    convert_elements(source, target);
  }
};

}  // namespace

const CopyKernels& copy_kernels() { return instance<Copy>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

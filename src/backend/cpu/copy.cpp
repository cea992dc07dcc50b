// Copies go by tiles. Rows that are dense on both sides are moved as they are, and short or strided
// ones by shuffles. A transposed tile is turned in registers while the next one is fetched.
#define HWY_TARGET_INCLUDE "backend/cpu/copy.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/copy.hpp"
#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/shuffle-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/cpu/strided-inl.hpp"
#include "backend/cpu/tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kCacheLine = 64;

template <class Word>
struct Block {
  const Word* from;
  Word* to;
  std::int64_t rows, columns;
};

// Blocks of the last two axes.
template <class Word, class Body>
void for_each_block(const View& source, const View& target, std::int64_t rows, std::int64_t columns,
                    const Body& body) {
  Dims steps = target.shape;
  for (int axis = 0; axis < steps.rank(); ++axis) steps[axis] = 1;
  steps[-2] = rows;
  steps[-1] = columns;
  for_each_tile(target.shape, steps, Rest::apart, 2 * target.bytes(), [&] {
    return [&](const Tile& tile) {
      body(Block<Word>{source.data<Word>() + tile.offset(source.strides),
                       target.data<Word>() + tile.offset(target.strides), tile.shape[-2],
                       tile.shape[-1]});
    };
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
    for (std::int64_t column = 0; column < block.columns; ++column) {
      for (std::int64_t row = 0; row < block.rows; ++row) {
        block.to[row * to_row + column * to_column] =
            block.from[row * from_row + column * from_column];
      }
    }
  });
}

// Does nothing, and says so, if shuffles would not pay.
bool copy_shuffled(const View& source, const View& target) {
  constexpr std::int64_t kLeastBytes = 16 << 10, kRowBytes = 4 << 10, kTileBytes = 32 << 10;
  if (target.bytes() < kLeastBytes) return false;
  const int bytes = size_of(target.dtype);
  Dims steps = target.shape;
  steps[-1] = std::min(steps[-1], kRowBytes / bytes);
  std::int64_t room = kTileBytes / bytes / steps[-1];
  for (int axis = steps.rank() - 2; axis >= 0; --axis) {
    steps[axis] = std::min(steps[axis], room >= kCacheLine ? room / kCacheLine * kCacheLine : room);
    room /= steps[axis];
  }
  const Shuffle shuffle(steps, source.strides, target.strides, bytes);
  if (!shuffle.is_worthwhile()) return false;
  for_each_tile(target.shape, steps, Rest::joined, 2 * target.bytes(), [&] {
    return [&](const Tile& tile) {
      shuffle(source.data<std::byte>() + tile.offset(source.strides) * bytes,
              target.data<std::byte>() + tile.offset(target.strides) * bytes, tile.shape);
    };
  });
  return true;
}

// The side of a tile.
template <class Word>
constexpr int kTile = sizeof(Word) <= 4 ? 64 : 32;

struct Walk {
  std::int64_t from, to;
  std::int64_t next_from, next_to;  // To the next tile.
  bool is_fetched;                  // Arrays that fit the cache are better off without.
};

// Reads whole squares and vectors, however short the block is. `upcoming` is the next tile's
// source.
template <class Word>
void turn_tile(Block<Word> block, std::int64_t pitch, const Word* upcoming, Walk walk) {
  constexpr int kSide = kSquareSide<Word>, kWidth = kLanes<Word>;
  constexpr int kLines = kTile<Word> / kWidth;  // Of a row, if a vector is a cache line.
  int fetched = 0;
  for (int row = 0; row < block.rows; row += kSide) {
    for (int column = 0; column < block.columns; column += kWidth) {
      const auto rows = load_fields(block.from + column * pitch + row, pitch);
      const int count = static_cast<int>(std::min<std::int64_t>(block.columns - column, kWidth));
      Word* to = block.to + row * walk.to + column;
      for (int i = 0; i < kSide; ++i, ++fetched, to += walk.to) {
        if (walk.is_fetched) {
          __builtin_prefetch(upcoming + fetched / kLines * walk.from + fetched % kLines * kWidth, 0,
                             2);
          __builtin_prefetch(to + walk.next_to, 0, 2);
        }
        if (row + i < block.rows) store_first(rows[i], Tag<Word>(), to, count);
      }
    }
  }
}

template <class Word>
void transpose_words(const View& source, const View& target) {
  constexpr int kSide = kTile<Word>, kWidth = kLanes<Word>;
  const std::int64_t from_pitch = source.strides[-1], to_pitch = target.strides[-2];
  const bool is_wide = target.shape[-1] > kSide;
  const Walk walk{from_pitch, to_pitch, is_wide ? kSide * from_pitch : kSide,
                  is_wide ? kSide : kSide * to_pitch, target.bytes() > 2 << 20};
  // Rows at such a distance would push each other out of the cache before they are used up.
  const bool is_crowded = from_pitch * sizeof(Word) % 1024 == 0;
  for_each_block<Word>(source, target, kSide, kSide, [=](Block<Word> block) {
    const Word* upcoming = block.from + walk.next_from;
    if (!is_crowded && block.rows % kSquareSide<Word> == 0 && block.columns % kWidth == 0) {
      return turn_tile(block, from_pitch, upcoming, walk);
    }
    alignas(kCacheLine) std::array<Word, kSide * kSide> tile;
    for (int column = 0; column < block.columns; ++column) {
      for_each_vector<kWidth>(0, static_cast<int>(block.rows), [&](int row, int count) {
        store(load_first(Tag<Word>(), block.from + column * from_pitch + row, count),
              &tile[column * kSide + row]);
      });
    }
    block.from = tile.data();
    turn_tile(block, kSide, upcoming, walk);
  });
}

struct Copy final : CopyKernels {
  void copy(Launch& /*launch*/, const View& source, const View& target) const override {
    const bool has_plain_rows = (source.strides[-1] == 0 || source.strides[-1] == 1) &&
                                target.shape[-1] * size_of(target.dtype) >= kCacheLine;
    if (!has_plain_rows && copy_shuffled(source, target)) return;
    visit_word(source.dtype, [&]<class Word>() { copy_words<Word>(source, target); });
  }

  void transpose(Launch& launch, const View& source, const View& target) const override {
    constexpr std::int64_t kShortestSide = 8;
    const std::int64_t rows = target.shape[-2], columns = target.shape[-1];
    if (std::min(rows, columns) < kShortestSide) return copy(launch, source, target);
    if (columns * size_of(target.dtype) < 16 && copy_shuffled(source, target)) return;
    visit_word(source.dtype, [&]<class Word>() {
      if constexpr (std::is_integral_v<Word>) {
        transpose_words<Word>(source, target);
      } else {
        for_each_block<Word>(source, target, kShortestSide, 64, [&](Block<Word> block) {
          for (std::int64_t row = 0; row < block.rows; ++row) {
            gather_run(block.from + row, source.strides[-1], block.to + row * target.strides[-2],
                       block.columns);
          }
        });
      }
    });
  }

  void convert(Launch& /*launch*/, const View& source, const View& target) const override {
    convert_elements(source, target);
  }
};

}  // namespace

const CopyKernels& copy_kernels() { return instance<Copy>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

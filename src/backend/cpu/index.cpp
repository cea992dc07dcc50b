// Lookups go by blocks of the last two axes. A row with one index moves as a run; where each
// element has its own, the loads are independent, and the processor overlaps them.
#define HWY_TARGET_INCLUDE "backend/cpu/index.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <atomic>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/index.hpp"
#include "backend/portable/index.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kBlock = 4096;

// The same place in each of the three views, or a step from one place to the next.
LookupPlace strides_of(const Lookup& lookup, int axis) {
  return {lookup.table.strides[axis], lookup.indices.strides[axis], lookup.picked.strides[axis]};
}

HWY_INLINE LookupPlace moved(LookupPlace place, LookupPlace strides, std::int64_t steps) {
  return {place.table + steps * strides.table, place.index + steps * strides.index,
          place.picked + steps * strides.picked};
}

template <class Word, bool gathers>
struct Mover {
  Word* table;
  const std::int64_t* indices;
  Word* picked;
  std::int64_t step, extent;

  void move_elements(LookupPlace first, LookupPlace strides, std::int64_t count) const {
    const Mover own = *this;  // Stores cannot change a local copy.
    for (std::int64_t at = 0; at < count; ++at) {
      const LookupPlace place = moved(first, strides, at);
      const std::int64_t row = from_start(own.indices[place.index], own.extent);
      const bool is_found = is_inside(row, own.extent);
      if constexpr (gathers) {
        own.picked[place.picked] = is_found ? own.table[place.table + row * own.step] : Word{};
      } else if (is_found) {
        own.table[place.table + row * own.step] = own.picked[place.picked];
      }
    }
  }

  void move_row(LookupPlace first, LookupPlace strides, std::int64_t count) const {
    const std::int64_t row = from_start(indices[first.index], extent);
    const bool is_run = strides.index == 0 && strides.table == 1 && strides.picked == 1;
    if (!is_run || !is_inside(row, extent)) return move_elements(first, strides, count);
    Word* const found = table + first.table + row * step;
    std::copy_n(gathers ? found : picked + first.picked, count,
                gathers ? picked + first.picked : found);
  }
};

template <class Word, bool gathers>
void move_words(const Lookup& lookup) {
  const Mover<Word, gathers> mover{lookup.table.data<Word>(), lookup.indices.data<std::int64_t>(),
                                   lookup.picked.data<Word>(), lookup.step, lookup.extent};
  const Dims& shape = lookup.picked.shape;
  const std::int64_t block_columns = std::min(shape[-1], kBlock),
                     block_rows = kBlock / block_columns;
  const Dims counts = shape.replace_last(
      2, {divide_up(shape[-2], block_rows), divide_up(shape[-1], block_columns)});
  const LookupPlace down = strides_of(lookup, -2), across = strides_of(lookup, -1);
  const std::int64_t cost = 4 * lookup.picked.bytes() / counts.product();
  parallel_for(counts.product(), cost, [&](auto begin, auto end) {
    for (std::int64_t block = begin; block < end; ++block) {
      const std::int64_t left = block % counts[-1] * block_columns;
      const std::int64_t top = block / counts[-1] % counts[-2] * block_rows;
      LookupPlace first = moved(moved({}, down, top), across, left);
      std::int64_t rest = block / counts[-1] / counts[-2];
      for (int axis = -3; rest != 0; rest /= counts[axis--]) {
        first = moved(first, strides_of(lookup, axis), rest % counts[axis]);
      }
      const std::int64_t rows = std::min(block_rows, shape[-2] - top);
      const std::int64_t columns = std::min(block_columns, shape[-1] - left);
      // Short rows, such as colours from a palette, go column by column.
      if (shape[-1] < 8) {
        for (std::int64_t x = 0; x < columns; ++x)
          mover.move_elements(moved(first, across, x), down, rows);
      } else {
        for (std::int64_t y = 0; y < rows; ++y)
          mover.move_row(moved(first, down, y), across, columns);
      }
    }
  });
}

struct Indexing final : IndexKernels {
  void gather(Launch& /*launch*/, const Lookup& lookup) const override {
    visit_word(lookup.table.dtype, [&]<class Word>() { move_words<Word, true>(lookup); });
  }

  void scatter(Launch& /*launch*/, const Lookup& lookup) const override {
    visit_word(lookup.table.dtype, [&]<class Word>() { move_words<Word, false>(lookup); });
  }

  void flag_outside(Launch& /*launch*/, const View& indices, std::int64_t low, std::int64_t high,
                    const View& flag) const override {
    const auto* values = indices.data<std::int64_t>();
    parallel_for(indices.size(), sizeof(std::int64_t), [=](auto begin, auto end) {
      std::int64_t outside = 0;
      for (std::int64_t at = begin; at < end; ++at)
        outside += (values[at] < low) | (values[at] > high);
      if (outside != 0) std::atomic_ref(*flag.data<std::int32_t>()).store(1);
    });
  }

  // In order on one thread, the last write wins by itself, which is quicker than atomic maxima.
  void drop_repeats(Launch& /*launch*/, const View& indices, std::int64_t extent,
                    const View& latest, const View& kept) const override {
    const auto* values = indices.data<std::int64_t>();
    auto* table = latest.data<std::int32_t>();
    auto* survivors = kept.data<std::int64_t>();
    const std::int64_t count = indices.size(), slots = latest.size();
    for (std::int32_t at = 0; at < count; ++at) {
      table[find_slot(table, slots, values, from_start(values[at], extent), extent)] = at + 1;
    }
    parallel_for(count, 4 * sizeof(std::int64_t), [=](auto begin, auto end) {
      for (std::int64_t at = begin; at < end; ++at)
        survivors[at] = place_if_latest(table, slots, values, at, extent);
    });
  }
};

}  // namespace

const IndexKernels& index_kernels() { return instance<Indexing>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

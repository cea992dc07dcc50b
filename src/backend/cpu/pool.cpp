// Maxima are found in lines, or for long windows of planes in runs, among their order keys.
#define HWY_TARGET_INCLUDE "backend/cpu/pool.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <span>

#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/pool_lines-inl.hpp"
#include "backend/cpu/pool_runs-inl.hpp"
#include "backend/pool.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

struct Winner {
  std::int64_t key, pixel;
};

template <class T>
Winner find_in_runs(const View& images, std::int64_t plane_start, PixelRuns runs) {
  using Key = KeyFor<T>;
  const T *image = images.data<T>() + plane_start, *end = images.data<T>() + images.size();
  const Tag<Key> tag;
  const Vector<Key> lowest = splat(kLowestKey<Key>);
  const std::int64_t ahead = runs.ahead(sizeof(T));
  Vector<Key> keys = lowest, pixels = splat<Key>(runs.start);
  for (int run = 0; run < runs.count; ++run) {
    const int start = runs.start + run * runs.pitch;
    Vector<Key> pixel = count_from<Key>(start);
    for_each_vector<kLanes<Key>>(
        start, start + runs.length, [&](int at, int count) __attribute__((always_inline)) {
          fetch_ahead(image + at, ahead);
          const bool is_whole = count == kLanes<Key>;
          auto key =
              load_keys(image + at, is_whole ? count : lanes_before<kLanes<Key>>(end, image + at));
          if (!is_whole) key = hn::IfThenElse(hn::FirstN(tag, count), key, lowest);
          pixels = hn::IfThenElse(key > keys, pixel, pixels);
          keys = hn::Max(key, keys);
          pixel += splat<Key>(kLanes<Key>);
        });
  }
  const Vector<Key> top = hn::MaxOfLanes(tag, keys);
  const auto holders = hn::IfThenElse(keys == top, pixels, splat(std::numeric_limits<Key>::max()));
  return {hn::GetLane(top), hn::GetLane(hn::MinOfLanes(tag, holders))};
}

using RunFinder = Winner (*)(const View& images, std::int64_t plane_start, PixelRuns runs);

void max_in_runs(RunFinder find, const View& images, const View& values,
                 const std::optional<View>& indices, const Tiling& tiling) {
  const std::int64_t pixels = plane_size(tiling), size = size_of(images.dtype);
  const Divider by_windows = divider_of(window_count(tiling));
  const auto write = [&](std::int64_t window, std::span<const Winner> parts) {
    const std::int64_t pixel = std::ranges::max(parts, {}, &Winner::key).pixel;
    const std::int64_t source = divide(window, by_windows).quotient * pixels + pixel;
    std::memcpy(values.data<std::byte>() + window * size, images.data<std::byte>() + source * size,
                size);
    if (indices && indices->dtype == DType::int64) {
      indices->data<std::int64_t>()[window] = pixel;
    } else if (indices) {
      indices->data<std::int32_t>()[window] = static_cast<std::int32_t>(pixel);
    }
  };
  pool_in_runs<Winner>(
      images.shape[0], tiling,
      [&](std::int64_t plane, PixelRuns runs) { return find(images, plane * pixels, runs); },
      write);
}

struct Pool final : PoolKernels {
  void max_pool(Launch& /*launch*/, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    visit_dtype<kOrdered>(images.dtype, [&]<class T>() {
      if (images.shape[3] == 1 && has_long_windows(tiling)) {
        return max_in_runs(find_in_runs<T>, images, values, indices, tiling);
      }
      fold_in_lines(line_work<T, Folding::maxima>(tiling, tiling), images, values, indices);
    });
  }
};

}  // namespace

void transpose_block(DType dtype, const std::byte* from, int rows, int columns,
                     std::int64_t readable, std::byte* to) {
  visit_word(dtype, [&]<class Word>() {
    deinterleave(reinterpret_cast<const Word*>(from), rows, columns, readable,
                 reinterpret_cast<Word*>(to));
  });
}

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

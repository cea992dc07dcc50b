// Pooling one axis at a time. The rows of a window are folded into a line, whatever the layout, and
// then the lanes of a vector follow neighbouring outputs along that line. The gradient of means is
// the same fold, with windows for sources and pixels for outputs. pool_lines-inl.hpp has the
// kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "backend/launch.hpp"
#include "backend/portable/pool.h"

namespace tercet::impl::cpu {

enum class Folding : std::uint8_t { maxima, means, shares };

// A tall window is read this many rows at a time, which is as many as a core can prefetch.
inline constexpr int kGroupRows = 16;

// Outputs that one vector folds. Their first taps are near `source`.
struct Bundle {
  int source, target;  // Elements, from the start of the tile.
  int taps;            // The most that a lane has.
  int column;          // Of the first tap, from the start of the tile, if the lanes share it.
};

// How a line becomes outputs. Tiles that touch no edge share one.
struct LinePattern {
  std::vector<PoolSpan> spans;
  std::vector<Bundle> bundles;

  // For each output element, unless lanes are channels: where its first tap is from its bundle's
  // source, the column of that tap, and how many columns its taps span.
  std::vector<int> offsets, columns, extents;
};

// Some columns of outputs, and those of the sources that they read.
struct LineTile {
  Range sources, targets;
  int pattern;
};

struct LinePlan {
  int channels;
  int source_width, target_width;
  int row_step, column_step;  // From tap to tap.
  std::vector<PoolSpan> rows;
  std::vector<LineTile> tiles;
  std::vector<LinePattern> patterns;
  int reach;  // The vectors that a bundle's taps are picked from; 0 if lanes are channels.
  int band_height;
  std::int64_t line_pitch;
  std::int64_t capacity;  // Of each buffer of a task, in elements.

  // The taps of each row of windows, and then of each element of such a row; or their reciprocals,
  // for shares and wherever those are exact.
  bool has_reciprocals;
  std::tuple<std::vector<float>, std::vector<double>> divisors;
  int window_rows;
  std::int64_t ahead;  // How many bytes past a source memory is asked for.
};

// A band of rows in one tile. Its outputs are contiguous.
struct LineTask {
  enum Buffer : std::uint8_t { kLines, kLinePixels, kResults, kResultPixels, kBuffers };

  template <class T>
  T* buffer(Buffer which) const {
    return reinterpret_cast<T*>(scratch) + which * plan.capacity;
  }

  const LinePlan& plan;
  const LineTile& tile;
  Range rows;
  const std::byte *image, *sources_end;
  std::byte *values, *indices;  // Those of the task.
  std::int64_t room;  // How many values may be written, which later tasks will write again.
  int value_size, index_size;  // The second is 0 if no indices are wanted.
  std::byte* scratch;
};

// What depends on the instruction set.
struct LineKernels {
  int lanes, lane_size;
  void (*fold)(const LineTask& task);

  // From [rows, columns] to [columns, rows]. `readable` elements may be read.
  void (*transpose)(DType dtype, const std::byte* from, int rows, int columns,
                    std::int64_t readable, std::byte* to);
};

struct LineWork {
  Folding folding;
  Tiling tiling, counted;
  LineKernels kernels;
};

LinePlan plan_lines(const LineWork& work, int channels, std::int64_t element_size);

void fold_in_lines(const LineWork& work, const View& sources, const View& targets,
                   const std::optional<View>& indices = std::nullopt);

}  // namespace tercet::impl::cpu

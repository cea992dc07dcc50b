// Long windows are read along their rows, in runs.
#if defined(TERCET_CPU_POOL_RUNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_RUNS_INL
#undef TERCET_CPU_POOL_RUNS_INL
#else
#define TERCET_CPU_POOL_RUNS_INL
#endif

#include <algorithm>
#include <span>
#include <vector>

#include "backend/cpu/pool-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Evenly spaced runs of pixels in one plane.
struct PixelRuns {
  // How many bytes ahead memory is worth asking for.
  std::int64_t ahead(std::int64_t size) const {
    return count == 1 ? 4096 : round_up(4096, pitch * size);
  }

  int start, length, count, pitch;
};

// Calls summarise(plane, runs) on the parts of each window, and then finish(window, summaries). The
// parts depend on the shape alone.
template <class Summary, class Summarise, class Finish>
void pool_in_runs(std::int64_t planes, const Tiling& tiling, const Summarise& summarise,
                  const Finish& finish) {
  constexpr int kPartPixels = 8192;
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int part_rows = std::max(kPartPixels / most_real_taps(columns), 1);
  const std::int64_t parts = divide_up(most_real_taps(rows), part_rows);
  const std::int64_t windows = planes * window_count(tiling);
  const Divider by_parts = divider_of(parts), by_windows = divider_of(window_count(tiling));
  const Divider by_rows = divider_of(rows.count), by_columns = divider_of(columns.count);
  std::vector<Summary> summaries(parts > 1 ? windows * parts : 0);
  const std::int64_t cost =
      std::int64_t{4} * most_real_taps(rows) * most_real_taps(columns) / parts;
  parallel_for(windows * parts, cost, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t task = begin; task < end; ++task) {
      const Division part = divide(task, by_parts), plane = divide(part.quotient, by_windows);
      const Division place = divide(plane.remainder, by_columns);
      const Ends ys = real_pixels(rows, by_rows, static_cast<int>(place.quotient));
      const Ends xs = real_pixels(columns, by_columns, static_cast<int>(place.remainder));
      const int top =
          std::min(ys.first + static_cast<int>(part.remainder) * part_rows, ys.last + 1);
      PixelRuns runs{top * columns.length + xs.first, xs.last - xs.first + 1,
                     std::min(part_rows, ys.last + 1 - top), columns.length};
      if (runs.length == runs.pitch && runs.count > 0)
        runs = {runs.start, runs.length * runs.count, 1, 0};
      const Summary summary = summarise(plane.quotient, runs);
      if (parts > 1) {
        summaries[task] = summary;
      } else {
        finish(task, std::span(&summary, 1));
      }
    }
  });
  for (std::int64_t window = 0; parts > 1 && window < windows; ++window) {
    finish(window, std::span<const Summary>(summaries).subspan(window * parts, parts));
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

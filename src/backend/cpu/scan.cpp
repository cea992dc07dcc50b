// A task scans a tile, a band of rows at a time. Wide rows are combined one after another. Narrow
// rows, and whole runs if they are very short, are scanned within a vector by shifting its lanes.
// The state at the start of the chunk joins last, so that small terms do not vanish in a large sum.
#define HWY_TARGET_INCLUDE "backend/cpu/scan.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>

#include "backend/cpu/fold-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/scan.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class Op>
class TileScanner {
 public:
  using Lane = typename Op::Lane;

  TileScanner(const FoldStages& stages, const Lane* carries, const Fold& fold, int lead)
      : stages_(stages),
        carries_(carries),
        is_product_(fold.is_product),
        lead_(lead),
        state_lanes_(lanes_in(fold.state)),
        segments_(stages.plan(), state_lanes_, /*may_hold_runs=*/lead == 0) {}

  void run(const FoldTask& task) const {
    HWY_ALIGN FoldBuffer<Lane, 2> buffer;
    HWY_ALIGN FoldBuffer<Lane, 3> scanned;
    const FoldPlan& plan = stages_.plan();
    const FoldTile& tile = task.tile;
    const int width = tile.columns * state_lanes_;
    Progress progress;
    fill(Op::identity(), progress.carry.data(), width);
    if (tile.chunk > 0) {
      std::copy_n(carries_ + (first_total(plan, tile) - plan.inner) * state_lanes_, width,
                  progress.carry.data());
    }

    std::int64_t first_result = first_scanned(plan, tile, lead_);
    for (int top = 0; top < tile.rows; top += stages_.band_rows()) {
      const int rows = std::min(stages_.band_rows(), tile.rows - top);
      const FoldStages::Band band = stages_.read(task, top, rows, buffer.data());
      if (segments_.are_runs()) {
        scan_short_runs(static_cast<const Lane*>(band.terms), task.tiles * rows * width,
                        scanned.data());
      } else {
        scan_band(task, band, top, rows, progress, scanned.data());
      }
      const int written_rows = initial_rows(tile, top) + rows;
      write_rows(scanned.data(), task.tiles * written_rows, tile.columns, first_result);
      first_result += written_rows * plan.inner;
    }
  }

 private:
  // Rows of states: the one at the start of the chunk, and the one of the chunk's own rows so far.
  struct Progress {
    HWY_ALIGN FoldBuffer<Lane, 1> carry, running;
  };

  static HWY_INLINE void fill(Vector<Lane> value, Lane* to, int count) {
    for (int at = 0; at < count; at += kLanes<Lane>) store(value, to + at);
  }

  int initial_rows(const FoldTile& tile, int top) const {
    return tile.chunk == 0 && top == 0 ? lead_ : 0;
  }

  void scan_band(const FoldTask& task, FoldStages::Band band, int top, int rows, Progress& progress,
                 Lane* to) const {
    const int width = task.tile.columns * state_lanes_;
    const int initial = initial_rows(task.tile, top) * width;
    const std::int64_t pitch = band.pitch * state_lanes_;
    const auto* from = static_cast<const Lane*>(band.terms);
    for (int left = task.tiles; left > 0; --left, from += rows * pitch, to += rows * width) {
      fill(is_product_ ? Op::identity() : splat(Lane{0}), to, initial);
      to += initial;
      if (segments_.rows() > 1) {
        scan_stream(from, rows * width, progress.carry.data(), to);
      } else {
        if (top == 0) fill(Op::identity(), progress.running.data(), width);
        scan_rows(from, pitch, rows, width, progress.carry.data(), progress.running.data(), to);
      }
    }
  }

  void scan_short_runs(const Lane* from, int count, Lane* to) const {
    for (int at = 0, step = segments_.used_lanes(); at < count; at += step) {
      store(segments_.template scan<Op>(load(from + at)), to + at);
    }
  }

  // A chunk of rows this narrow is a single band.
  HWY_INLINE void scan_stream(const Lane* from, int count, const Lane* carry, Lane* to) const {
    const Vector<Lane> start = segments_.first_row(load(carry));
    Vector<Lane> running = Op::identity();
    for (int at = 0, step = segments_.used_lanes(); at < count; at += step) {
      const Vector<Lane> own = segments_.template scan<Op>(load(from + at));
      store(Op::combine(start, Op::combine(running, own)), to + at);
      running = Op::combine(running, segments_.last_rows(own));
    }
  }

  static HWY_INLINE void scan_rows(const Lane* from, std::int64_t pitch, int rows, int width,
                                   const Lane* carry, Lane* running, Lane* to) {
    for (int row = 0; row < rows; ++row, from += pitch, to += width) {
      for (int at = 0; at < width; at += kLanes<Lane>) {
        const Vector<Lane> state = Op::combine(load(running + at), load(from + at));
        store(state, running + at);
        store(Op::combine(load(carry + at), state), to + at);
      }
    }
  }

  void write_rows(Lane* states, int rows, int columns, std::int64_t first_result) const {
    if (has_whole_rows(stages_.plan())) return stages_.write(states, first_result, rows * columns);
    for (int row = 0; row < rows; ++row) {
      stages_.write(states + row * columns * state_lanes_,
                    first_result + row * stages_.plan().inner, columns);
    }
  }

  const FoldStages& stages_;
  const Lane* carries_;
  bool is_product_;
  int lead_, state_lanes_;
  Segments<Lane> segments_;
};

// Writes the positions from `begin` to `end` at which the mask is true.
void list_positions(const std::uint8_t* mask, std::int64_t begin, std::int64_t end,
                    std::int64_t* to) {
  const Tag<std::uint8_t> bytes;
  for (; begin < end; begin += kLanes<std::uint8_t>) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kLanes<std::uint8_t>, end - begin));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(bytes, load_first(bytes, mask + begin, count) == splat(std::uint8_t{1}),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) *to++ = begin + std::countr_zero(bits);
  }
}

struct Scan final : ScanKernels {
  std::int64_t chunk_for(Launch& /*launch*/, const View& x, const Fold& fold) const override {
    return FoldBands(x, fold.state).chunk(1);
  }

  void scan_chunks(Launch& launch, const View& x, const std::optional<View>& carries,
                   const View& results, const Fold& fold) const override {
    const FoldStages stages(x, std::nullopt, results, fold, chunk_for(launch, x, fold));
    const auto lead = static_cast<int>(results.shape[1] - x.shape[1]);
    visit_arithmetic(fold, [&]<class Op>() {
      const TileScanner<Op> scanner(stages, carries ? carries->data<typename Op::Lane>() : nullptr,
                                    fold, lead);
      parallel_for(stages.task_count(), 2 * stages.task_cost(), [&](auto begin, auto end) {
        for (std::int64_t task = begin; task < end; ++task) scanner.run(stages.task(task));
      });
    });
  }

  void list_true(Launch& launch, const View& mask, const View& counts, const FlatAxis& axis,
                 const View& coordinates) const override {
    const std::int64_t chunk = chunk_for(launch, mask, {.state = DType::uint64});
    const std::int64_t cost = (mask.bytes() + coordinates.bytes()) / counts.size();
    parallel_for(counts.size(), cost, [&](std::int64_t begin, std::int64_t end) {
      const auto* ends = counts.data<std::int64_t>();
      auto* first = coordinates.data<std::int64_t>() + (begin > 0 ? ends[begin - 1] : 0);
      list_positions(mask.data<std::uint8_t>(), begin * chunk, std::min(end * chunk, mask.size()),
                     first);
      if (axis.extent.divisor == mask.size()) return;
      std::transform(first, coordinates.data<std::int64_t>() + ends[end - 1], first,
                     [axis](std::int64_t position) { return coordinate_on(axis, position); });
    });
  }
};

}  // namespace

const ScanKernels& scan_kernels() { return instance<Scan>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

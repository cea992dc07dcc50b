// A task folds a tile, a band of rows at a time, into one row of states. Narrow rows are read as a
// stream, several to a vector. The few rows that are then left, like very short runs, are folded
// within that vector.
#define HWY_TARGET_INCLUDE "backend/cpu/reduce.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include "backend/cpu/fold-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/sum_runs-inl.hpp"
#include "backend/reduce.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Four chains hide the latency of an operation, and round less than one would.
template <class Op, class Lane>
HWY_INLINE Vector<Lane> fold_vectors(const Lane* from, std::int64_t pitch, int count) {
  Vector<Lane> a = Op::identity(), b = a, c = a, d = a;
  for (; count >= 4; count -= 4, from += 4 * pitch) {
    a = Op::combine(a, load(from));
    b = Op::combine(b, load(from + pitch));
    c = Op::combine(c, load(from + 2 * pitch));
    d = Op::combine(d, load(from + 3 * pitch));
  }
  for (; count > 0; --count, from += pitch) a = Op::combine(a, load(from));
  return Op::combine(Op::combine(a, b), Op::combine(c, d));
}

template <class Op>
class TileFolder {
 public:
  using Lane = typename Op::Lane;

  TileFolder(const FoldStages& stages, int state_lanes)
      : stages_(stages),
        state_lanes_(state_lanes),
        segments_(stages.plan(), state_lanes, /*may_hold_runs=*/true) {}

  void run(const FoldTask& task) const {
    HWY_ALIGN FoldBuffer<Lane, 2> buffer;
    HWY_ALIGN FoldBuffer<Lane, 1> states;
    const FoldTile& tile = task.tile;
    Lane* totals = states.data();
    if (segments_.are_runs()) {
      const FoldStages::Band band = stages_.read(task, 0, tile.rows, buffer.data());
      fold_segments(task, static_cast<const Lane*>(band.terms), totals);
    } else {
      for (int top = 0; top < tile.rows; top += stages_.band_rows()) {
        const int rows = std::min(stages_.band_rows(), tile.rows - top);
        fold_band(task, stages_.read(task, top, rows, buffer.data()), rows, top == 0, totals);
      }
      if (segments_.rows() > 1) {
        totals = buffer.data();
        fold_segments(task, states.data(), totals);
      }
    }
    stages_.write(totals, first_total(stages_.plan(), tile), task.tiles * tile.columns);
  }

 private:
  // Leaves a segment of states for each tile.
  void fold_band(const FoldTask& task, FoldStages::Band band, int rows, bool is_first,
                 Lane* states) const {
    const auto add = [is_first](Vector<Lane> more, Lane* to) {
      store(is_first ? more : Op::combine(load(to), more), to);
    };
    const std::int64_t pitch = band.pitch * state_lanes_;
    const int depth = segments_.rows(), row = task.tile.columns * state_lanes_;
    const int width = depth * row, steps = rows / depth, rest = rows % depth * row;
    const auto* from = static_cast<const Lane*>(band.terms);
    for (int left = task.tiles; left > 0; --left, from += rows * pitch, states += width) {
      if (rest == 0) {
        for (int at = 0; at < width; at += kLanes<Lane>) {
          add(fold_vectors<Op>(from + at, depth * pitch, steps), states + at);
        }
      } else {
        const Vector<Lane> last = hn::IfThenElse(hn::FirstN(Tag<Lane>(), rest),
                                                 load(from + steps * width), Op::identity());
        add(Op::combine(fold_vectors<Op>(from, width, steps), last), states);
      }
    }
  }

  // Turns each tile's segment into one row.
  void fold_segments(const FoldTask& task, const Lane* from, Lane* totals) const {
    const int row = task.tile.columns * state_lanes_, count = task.tiles * row;
    const int step = segments_.count() * row, used_lanes = segments_.used_lanes();
    for (int at = 0; at < count; at += step, from += used_lanes) {
      store(segments_.last_rows(segments_.template scan<Op>(load(from))), totals + at);
    }
  }

  const FoldStages& stages_;
  int state_lanes_;
  Segments<Lane> segments_;
};

// Runs that are shorter than a vector are better off sharing one.
bool suits_run_sums(const View& x, const Fold& fold) {
  if (fold.term != kTermValue || !is(x.dtype, kReal) || fold.state != real_for(x.dtype))
    return false;
  return fold.ignores_layout || (x.shape[2] == 1 && x.shape[1] * size_of(fold.state) >= 64);
}

struct Reduce final : ReduceKernels {
  std::int64_t chunk_for(Launch& /*launch*/, const View& x, const Fold& fold) const override {
    return suits_run_sums(x, fold) ? 4096 : FoldBands(x, fold.state).chunk(8);
  }

  void fold_chunks(Launch& /*launch*/, const View& x, const std::optional<View>& centers,
                   const View& results, const Fold& fold, std::int64_t chunk) const override {
    const FoldStages stages(x, centers, results, fold, chunk);
    if (suits_run_sums(x, fold)) {
      return visit_dtype<kReal>(x.dtype, [&]<class T>() { RunSums<T>(stages, x).compute(); });
    }
    const auto fold_tiles = [&]<class Op>() {
      const TileFolder<Op> folder(stages, lanes_in(fold.state));
      parallel_for(stages.task_count(), stages.task_cost(), [&](auto begin, auto end) {
        for (std::int64_t task = begin; task < end; ++task) folder.run(stages.task(task));
      });
    };
    if (!fold.is_maximum()) return visit_arithmetic(fold, fold_tiles);
    if (fold.state == DType::uint32) return fold_tiles.operator()<LaneMaximum<std::uint32_t>>();
    fold_tiles.operator()<LaneMaximum<std::uint64_t>>();
  }
};

}  // namespace

const ReduceKernels& reduce_kernels() { return instance<Reduce>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// What reductions and scans share. Elements become terms a block at a time, in the first-level
// cache, so the vector code is compiled once for each kind of state and not for each dtype.
//
// Vectors are always loaded and stored whole. Buffers have room for that, and lanes past the end
// of a row never reach a result.
#if defined(TERCET_CPU_FOLD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_FOLD_INL
#undef TERCET_CPU_FOLD_INL
#else
#define TERCET_CPU_FOLD_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/common/fold.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kFoldBlockBytes = 16 << 10;

template <class Lane, int blocks>
using FoldBuffer = std::array<Lane, blocks * kFoldBlockBytes / sizeof(Lane) + kLanes<Lane>>;

// A strip is at most half a block wide, and a band of its rows takes at most two blocks.
struct FoldBands {
  FoldBands(const View& x, DType state)
      : block(kFoldBlockBytes / size_of(state)),
        columns(std::min(x.shape[2], block / 2)),
        rows(std::max<std::int64_t>(4, block / columns)) {}

  // Tall enough that the totals of chunks are few.
  std::int64_t chunk(int bands) const { return std::max<std::int64_t>(bands * rows, 128); }

  std::int64_t block, columns, rows;
};

// One tile, or several that are whole matrices and fit a block together.
struct FoldTask {
  FoldTile tile;
  int tiles;
};

// The way from the elements of x to terms, and from states to results.
class FoldStages {
 public:
  FoldStages(const View& x, const std::optional<View>& centers, const View& results,
             const Fold& fold, std::int64_t chunk);

  const FoldPlan& plan() const { return plan_; }
  int band_rows() const { return band_rows_; }
  int batch() const { return batch_; }

  std::int64_t task_count() const { return divide_up(plan_.tiles, batch_); }
  std::int64_t task_cost() const { return x_.size() / task_count() * size_of(fold_.state); }
  FoldTask task(std::int64_t number) const;

  struct Band {
    const void* terms;
    std::int64_t pitch;  // In terms.
  };

  // The terms are in the buffer of two blocks, or are x's own elements.
  Band read(const FoldTask& task, int first_row, int rows, void* buffer) const;

  // Finishes the states, which are lost.
  void write(void* states, std::int64_t first_result, int count) const;

 private:
  // Elements that follow one another in x, from the start of a row.
  struct Stretch {
    std::int64_t first, first_row, first_center;
    int count;
  };

  void make_terms(const Stretch& stretch, void* terms) const;
  template <class Word>
  void make_integer_terms(const Stretch& stretch, void* terms) const;
  template <class Real>
  void make_pairs(const Stretch& stretch, RealPair<Real>* HWY_RESTRICT terms) const;
  template <class Real>
  void write_reals(Real* states, std::int64_t first_result, int count) const;
  template <class Integer>
  void write_integers(Integer* states, std::int64_t first_result, int count) const;

  View x_, centers_, results_;
  Fold fold_;
  FoldRule rule_;
  FoldPlan plan_;
  int band_rows_, batch_;

  // For the terms that need them, the row and the center of each element of a stretch.
  std::vector<std::int32_t> row_offsets_, center_offsets_;
};

// The ways to combine vectors of states. A pair takes two lanes.

template <class T>
struct LaneSum {
  using Lane = T;
  static HWY_INLINE Vector<T> identity() { return splat(static_cast<T>(-0.0)); }
  static HWY_INLINE Vector<T> combine(Vector<T> a, Vector<T> b) { return a + b; }
};

template <class T>
struct LaneProduct {
  using Lane = T;
  static HWY_INLINE Vector<T> identity() { return splat(T{1}); }
  static HWY_INLINE Vector<T> combine(Vector<T> a, Vector<T> b) { return a * b; }
};

template <class T>
struct LaneComplexProduct {
  using Lane = T;
  static HWY_INLINE Vector<T> identity() { return hn::OddEven(splat(T{0}), splat(T{1})); }
  static HWY_INLINE Vector<T> combine(Vector<T> a, Vector<T> b) {
    const Vector<T> by_real = hn::DupEven(a) * b;
    const Vector<T> by_imaginary = hn::DupOdd(a) * hn::Reverse2(Tag<T>(), b);
    return hn::OddEven(by_real + by_imaginary, by_real - by_imaginary);
  }
};

// As combine_factors.
template <class T>
struct LaneScaledProduct {
  using Lane = T;
  static HWY_INLINE Vector<T> identity() { return hn::OddEven(splat(T{0}), splat(T{1})); }
  static HWY_INLINE Vector<T> combine(Vector<T> a, Vector<T> b) {
    const Vector<T> mantissas = a * b, exponents = a + b;
    return hn::IfThenElse(hn::Abs(hn::DupEven(mantissas)) >= splat(T{2}),
                          hn::OddEven(exponents + splat(T{1}), mantissas * splat(T{0.5})),
                          hn::OddEven(exponents, mantissas));
  }
};

template <class T>
struct LaneMaximum {
  using Lane = T;
  static HWY_INLINE Vector<T> identity() { return splat(T{0}); }
  static HWY_INLINE Vector<T> combine(Vector<T> a, Vector<T> b) { return hn::Max(a, b); }
};

// How narrow rows share a vector. A segment is as many rows as fit, or a whole run if that is no
// longer. Segments are scanned by shifting lanes, since gathers are slow.
template <class Lane>
class Segments {
 public:
  Segments(const FoldPlan& plan, int state_lanes, bool may_hold_runs) {
    const int row = static_cast<int>(plan.columns.divisor) * state_lanes;
    if (2 * row > kLanes<Lane>) return;
    are_runs_ = may_hold_runs && plan.length <= kLanes<Lane> / row;
    rows_ = are_runs_ ? static_cast<int>(plan.length) : kLanes<Lane> / row;
    const int segment = rows_ * row;
    count_ = kLanes<Lane> / segment;
    used_lanes_ = count_ * segment;
    for (int distance = row; distance < segment; distance *= 2, ++steps_) {
      for (int lane = 0; lane < kLanes<Lane>; ++lane) {
        shifts_[steps_][lane] = lane % segment >= distance ? lane - distance : lane;
      }
    }
    for (int lane = 0; lane < kLanes<Lane>; ++lane) {
      first_row_[lane] = lane % row;
      last_rows_[lane] = (lane / row % count_ + 1) * segment - row + lane % row;
    }
  }

  bool are_runs() const { return are_runs_; }
  int rows() const { return rows_; }    // In a segment; 1 if rows are wide.
  int count() const { return count_; }  // In a vector.
  int used_lanes() const { return used_lanes_; }

  template <class Op>
  HWY_INLINE Vector<Lane> scan(Vector<Lane> value) const {
    for (int step = 0; step < steps_; ++step) {
      const auto moves = load(shifts_[step].data()) < count_from(IndexFor<Lane>{0});
      value = hn::IfThenElse(hn::RebindMask(Tag<Lane>(), moves),
                             Op::combine(pick(value, shifts_[step]), value), value);
    }
    return value;
  }

  // Both repeat what they pick until the vector is full.
  HWY_INLINE Vector<Lane> first_row(Vector<Lane> value) const { return pick(value, first_row_); }
  HWY_INLINE Vector<Lane> last_rows(Vector<Lane> value) const { return pick(value, last_rows_); }

 private:
  using Sources = std::array<IndexFor<Lane>, kLanes<Lane>>;

  static HWY_INLINE Vector<Lane> pick(Vector<Lane> value, const Sources& sources) {
    return hn::TableLookupLanes(value, hn::SetTableIndices(Tag<Lane>(), sources.data()));
  }

  bool are_runs_ = false;
  int rows_ = 1, count_ = 0, used_lanes_ = 0, steps_ = 0;
  std::array<Sources, std::countr_zero(unsigned{kLanes<Lane>})> shifts_{};
  Sources first_row_{}, last_rows_{};
};

constexpr int lanes_in(DType state) { return is(state, kComplex) ? 2 : 1; }

// Calls body.operator()<Op>() with the one for a sum or a product.
template <class Body>
void visit_arithmetic(const Fold& fold, const Body& body) {
  const auto visit = [&]<class T>(T /*lane*/) {
    if (!fold.is_product) return body.template operator()<LaneSum<T>>();
    if constexpr (std::is_floating_point_v<T>) {
      if (fold.is_scaled) return body.template operator()<LaneScaledProduct<T>>();
      body.template operator()<LaneComplexProduct<T>>();
    } else {
      body.template operator()<LaneProduct<T>>();
    }
  };
  if (part_of(fold.state) == DType::float32) return visit(float{});
  if (part_of(fold.state) == DType::float64) return visit(double{});
  visit(std::uint64_t{});
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

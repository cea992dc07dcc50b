// The first and last stages of reductions and scans. The compiler vectorises the portable rules,
// each in a loop of its own.
#define HWY_TARGET_INCLUDE "backend/cpu/fold.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "backend/cpu/fold-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

View buffer_view(void* memory, DType dtype, int count) { return {memory, 0, dtype, {count}, {1}}; }

View stretch_of(const View& view, std::int64_t first, int count) {
  return {view.memory, view.offset + first, view.dtype, {count}, {1}};
}

bool has_same_bits(DType a, DType b) {
  return a == b || (is(a, kInteger) && is(b, kInteger) && size_of(a) == size_of(b));
}

void transfer(const View& source, const View& target) {
  if (!has_same_bits(source.dtype, target.dtype)) return convert_elements(source, target);
  std::memcpy(target.data<void>(), source.data<void>(), source.bytes());
}

template <class T, class Make>
HWY_INLINE void generate(T* HWY_RESTRICT to, int count, const Make& make) {
  for (int i = 0; i < count; ++i) to[i] = make(i);
}

}  // namespace

FoldStages::FoldStages(const View& x, const std::optional<View>& centers, const View& results,
                       const Fold& fold, std::int64_t chunk)
    : x_(x),
      centers_(centers.value_or(View{})),
      results_(results),
      fold_(fold),
      rule_(fold_rule(fold, x.dtype, results.dtype)) {
  const FoldBands bands(x, fold.state);
  plan_ = plan_fold(x.shape, chunk, bands.columns);
  band_rows_ = static_cast<int>(std::min({bands.rows, chunk, plan_.length}));
  const bool is_whole = plan_.length == band_rows_ && has_whole_rows(plan_);
  const std::int64_t fitting = bands.block / (band_rows_ * bands.columns);
  batch_ = is_whole ? static_cast<int>(std::clamp<std::int64_t>(fitting, 1, plan_.tiles)) : 1;
  if (!centers && !fold.has_positions()) return;

  const auto columns = static_cast<int>(bands.columns);
  const Divider by_rows = divider_of(band_rows_);
  row_offsets_.resize(batch_ * band_rows_ * bands.columns);
  center_offsets_.resize(row_offsets_.size());
  for (int at = 0; at < std::ssize(row_offsets_); ++at) {
    const int row = quotient_of(at, plan_.columns), tile = quotient_of(row, by_rows);
    row_offsets_[at] = row - tile * band_rows_;
    center_offsets_[at] = at - (row - tile) * columns;
  }
}

FoldTask FoldStages::task(std::int64_t number) const {
  const std::int64_t first = number * batch_;
  return {fold_tile(plan_, first),
          static_cast<int>(std::min<std::int64_t>(batch_, plan_.tiles - first))};
}

FoldStages::Band FoldStages::read(const FoldTask& task, int first_row, int rows,
                                  void* buffer) const {
  const FoldTile& tile = task.tile;
  Stretch stretch{.first = first_element(plan_, tile) + first_row * plan_.inner,
                  .first_row = tile.first_row + first_row,
                  .first_center = first_center(plan_, tile),
                  .count = tile.columns};
  const std::int64_t width = size_of(fold_.state);
  const std::int64_t end = stretch.first + (task.tiles * rows - 1) * plan_.inner + tile.columns;
  const bool has_room = (x_.size() - end) * width >= kLanes<std::uint8_t>;
  if (fold_.term == kTermValue && has_same_bits(x_.dtype, fold_.state) && has_room) {
    return {x_.data<std::byte>() + stretch.first * width, plan_.inner};
  }

  if (has_whole_rows(plan_)) {
    stretch.count *= task.tiles * rows;
    make_terms(stretch, buffer);
    return {buffer, tile.columns};
  }
  for (int row = 0; row < rows; ++row) {
    make_terms(stretch, static_cast<std::byte*>(buffer) + row * tile.columns * width);
    stretch.first += plan_.inner;
    ++stretch.first_row;
  }
  return {buffer, tile.columns};
}

void FoldStages::make_terms(const Stretch& stretch, void* terms) const {
  if (is(fold_.state, kInteger)) {
    visit_word(x_.dtype, [&]<class Word>() {
      if constexpr (std::is_integral_v<Word>) make_integer_terms<Word>(stretch, terms);
    });
  } else if (fold_.term == kTermValue) {
    transfer(stretch_of(x_, stretch.first, stretch.count),
             buffer_view(terms, fold_.state, stretch.count));
  } else if (fold_.state == DType::complex64) {
    make_pairs(stretch, static_cast<RealPair<float>*>(terms));
  } else {
    make_pairs(stretch, static_cast<RealPair<double>*>(terms));
  }
}

template <class Word>
void FoldStages::make_integer_terms(const Stretch& stretch, void* terms) const {
  using Key = std::conditional_t<sizeof(Word) == 8, std::uint64_t, std::uint32_t>;
  const FoldRule rule = rule_;
  const Word* words = x_.data<Word>() + stretch.first;
  const std::int32_t* rows = row_offsets_.data();
  const std::int64_t top = stretch.first_row;
  auto* wide = static_cast<std::uint64_t*>(terms);
  switch (rule.term) {
    case kTermValue:
      return generate(wide, stretch.count, [=](int i) { return integer_value(rule, words[i]); });
    case kTermIsNonzero:
      return generate(wide, stretch.count, [=](int i) { return nonzero_term(rule, words[i]); });
    case kTermKey:
      return generate(static_cast<Key*>(terms), stretch.count,
                      [=](int i) { return order_key<Key>(rule, words[i]); });
    case kTermRank:
      return generate(wide, stretch.count, [=](int i) {
        return rank_term<Key>(rule, words[i], sizeof(Word), top + rows[i]);
      });
    default:
      const Word* centers = centers_.data<Word>() + stretch.first_center;
      return generate(wide, stretch.count, [=, offsets = center_offsets_.data()](int i) {
        return match_term<Key>(rule, words[i], centers[offsets[i]], top + rows[i]);
      });
  }
}

template <class Real>
void FoldStages::make_pairs(const Stretch& stretch, RealPair<Real>* HWY_RESTRICT terms) const {
  const std::int32_t* offsets = center_offsets_.data();
  if (is(x_.dtype, kComplex)) {
    const auto* values = x_.data<RealPair<Real>>() + stretch.first;
    const auto* centers = centers_.data<RealPair<Real>>() + stretch.first_center;
    if (fold_.term == kTermOffset) {
      return generate(terms, stretch.count,
                      [=](int i) { return complex_offset(values[i], centers[offsets[i]]); });
    }
    return generate(terms, stretch.count,
                    [=](int i) { return complex_moments(values[i], centers[offsets[i]]); });
  }
  FoldBuffer<Real, 1> values;
  transfer(stretch_of(x_, stretch.first, stretch.count),
           buffer_view(values.data(), kDTypeOf<Real>, stretch.count));
  if (fold_.term == kTermFactor) {
    return generate(terms, stretch.count, [&](int i) { return split_factor(values[i]); });
  }
  const Real* centers = centers_.data<Real>() + stretch.first_center;
  if (plan_.inner == 1 && batch_ == 1) {
    return generate(terms, stretch.count,
                    [&, center = *centers](int i) { return real_moments(values[i], center); });
  }
  generate(terms, stretch.count,
           [&](int i) { return real_moments(values[i], centers[offsets[i]]); });
}

void FoldStages::write(void* states, std::int64_t first_result, int count) const {
  switch (part_of(fold_.state)) {
    case DType::float32: return write_reals(static_cast<float*>(states), first_result, count);
    case DType::float64: return write_reals(static_cast<double*>(states), first_result, count);
    case DType::uint32:
      return write_integers(static_cast<std::uint32_t*>(states), first_result, count);
    default: return write_integers(static_cast<std::uint64_t*>(states), first_result, count);
  }
}

template <class Real>
void FoldStages::write_reals(Real* states, std::int64_t first_result, int count) const {
  const FoldRule rule = rule_;
  const View results = stretch_of(results_, first_result, count);
  FoldBuffer<Real, 2> reals;  // A scan writes up to three blocks of pairs.
  const auto pair = [=](int i) { return RealPair<Real>{states[2 * i], states[2 * i + 1]}; };
  const auto write_each = [&](const auto& make) {
    generate(reals.data(), count, make);
    transfer(buffer_view(reals.data(), kDTypeOf<Real>, count), results);
  };
  if (finishes_spread(rule)) return write_each([=](int i) { return finish_spread(rule, pair(i)); });
  if (rule.finish == kFinishProduct) {
    return write_each([=](int i) { return finish_product(pair(i)); });
  }
  if (rule.finish == kFinishOffset && !is(results.dtype, kComplex)) {
    return write_each([=](int i) { return finish_offset(rule, pair(i).first); });
  }
  Real* const end = states + count * lanes_in(fold_.state);
  if (rule.finish == kFinishMean) {
    std::transform(states, end, states, [=](Real sum) { return divided(rule, sum); });
  } else if (rule.finish == kFinishOffset) {
    std::transform(states, end, states, [=](Real sum) { return finish_offset(rule, sum); });
  }
  transfer(buffer_view(states, fold_.state, count), results);
}

template <class Integer>
void FoldStages::write_integers(Integer* states, std::int64_t first_result, int count) const {
  const FoldRule rule = rule_;
  const auto finish = [&](const auto& one) { std::transform(states, states + count, states, one); };
  if (rule.finish == kFinishPosition) {
    finish([=](Integer rank) { return position_in(rule, rank); });
  } else if (rule.term == kTermKey) {
    finish([=](Integer key) { return finish_key(rule, key); });
  } else if (rule.finish != kFinishAsIs) {
    finish([=](Integer sum) { return finish_integer(rule, sum); });
  }
  visit_word(results_.dtype, [&]<class Word>() {
    if constexpr (sizeof(Word) <= sizeof(Integer)) {
      std::copy_n(states, count, results_.data<Word>() + first_result);
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

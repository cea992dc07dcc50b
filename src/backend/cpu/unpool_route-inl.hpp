// Adds gradients to the pixels that their indices name, in the order of the windows. A vector of
// indices is first checked against the windows, and turned into places.
#if defined(TERCET_CPU_UNPOOL_ROUTE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_UNPOOL_ROUTE_INL
#undef TERCET_CPU_UNPOOL_ROUTE_INL
#else
#define TERCET_CPU_UNPOOL_ROUTE_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/pool-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// The windows that are routed at once: all those of some small images, or else some rows.
struct StretchShape {
  int images, rows;
};

// Windows that follow each other in memory.
struct Stretch {
  std::int64_t start;
  int count;
  Ends ys;             // What to add to the first and last rows that the table gives each window.
  int first, size;     // The elements of the image that the sums are.
  const void* wanted;  // Where the outputs of the next stretch begin.
};

class Router {
  using Word = std::uint32_t;
  using Words = Vector<Word>;
  static constexpr int kWidth = kLanes<Word>;

 public:
  // How many places are found before they are added to.
  static constexpr int kChunk = 512;

  HWY_NOINLINE Router(const View& grads, const View& indices, const View& images,
                      const Tiling& tiling, StretchShape shape)
      : grads_(grads),
        indices_(indices),
        channels_(static_cast<int>(images.shape[3])),
        pixels_(plane_size(tiling)),
        is_one_row_(shape.images == 0 && shape.rows == 1),
        by_width_(divider_of(tiling.columns.length)),
        by_row_step_(divider_of(tiling.rows.dilation)),
        by_column_step_(divider_of(tiling.columns.dilation)),
        output_step_(kBatch / 2 * images.bytes() / grads.size()) {
    // A result that is mostly zeros is cleared fastest if it is not read first.
    if (output_step_ > 128) output_step_ = 0;
    const WindowAxis rows = tiling.rows, columns = tiling.columns;
    const int copies = std::max(shape.images, 1), length = columns.count * channels_;
    const std::int64_t size = round_up(std::int64_t{copies} * shape.rows * length, kWidth);
    for (auto* table : {&lefts_, &rights_, &offsets_}) table->resize(size);
    for (auto* table : {&tops_, &bottoms_}) table->resize(is_one_row_ ? kChunk : size);
    const Divider by_rows = divider_of(rows.count), by_columns = divider_of(columns.count);
    for (int column = 0; column < columns.count; ++column) {
      const Ends xs = real_pixels(columns, by_columns, column);
      const int at = column * channels_;
      std::fill_n(&lefts_[at], channels_, xs.first);
      std::fill_n(&rights_[at], channels_, xs.last);
      std::iota(&offsets_[at], &offsets_[at] + channels_, 0);
    }
    if (is_one_row_) return;
    for (int line = 0; line < copies * shape.rows; ++line) {
      const int row = line % shape.rows, offset = line / shape.rows * pixels_ * channels_;
      const Ends ys = shape.images > 0 ? real_pixels(rows, by_rows, row)
                                       : Ends{row * rows.stride, row * rows.stride};
      for (int from = 0, to = line * length; from < length; ++from, ++to) {
        tops_[to] = ys.first;
        bottoms_[to] = ys.last;
        lefts_[to] = lefts_[from];
        rights_[to] = rights_[from];
        offsets_[to] = offsets_[from] + offset;
      }
    }
  }

  template <class Real>
  HWY_NOINLINE void route(const Stretch& stretch, const Real* terms, Real* sums) const {
    ReadAhead next_outputs(stretch.wanted, 0, output_step_);
    const std::int64_t index_size = size_of(indices_.dtype);
    ReadAhead next_indices(indices_.data<void>(), (stretch.start + kChunk) * index_size,
                           kBatch * index_size);
    alignas(64) std::array<Word, kChunk> places;
    for (std::int64_t done = 0; done < stretch.count; done += kChunk, terms += kChunk) {
      const auto count = static_cast<int>(std::min<std::int64_t>(stretch.count - done, kChunk));
      const int unchecked = find_places(stretch, done, count, places.data()) ? count : 0;
      std::int64_t at = 0;
      for (; at + kBatch <= unchecked; at += kBatch) {
        next_indices.fetch();
        next_outputs.fetch();
        next_outputs.fetch();
        add_batch(places.data() + at, terms + at, sums);
      }
      for (const Word size = stretch.size; at < count; ++at) {
        if (places[at] < size) sums[places[at]] += terms[at];
      }
    }
  }

 private:
  static constexpr int kBatch = 8;

  // The places are loaded first, since a load may wait for the addresses of all earlier stores.
  template <class Real>
  static HWY_INLINE void add_batch(const Word* places, const Real* terms, Real* sums) {
    std::array<std::size_t, kBatch> loaded;
    for (int i = 0; i < kBatch; ++i) {
      loaded[i] = places[i];
      asm volatile("" : "+r"(loaded[i]) : : "memory");
    }
    for (int i = 0; i < kBatch; ++i) sums[loaded[i]] += terms[i];
  }

  // Returns whether all places are among the sums.
  HWY_NOINLINE bool find_places(const Stretch& stretch, std::int64_t begin, int count,
                                Word* places) const {
    const Words top = splat<Word>(stretch.ys.first), bottom = splat<Word>(stretch.ys.last);
    const Words first = splat<Word>(stretch.first), channels = splat<Word>(channels_);
    const Words pixels = splat<Word>(pixels_);
    const VectorDivider by_width(by_width_);
    const bool is_dilated = by_row_step_.divisor > 1 || by_column_step_.divisor > 1;
    const std::int64_t grad_size = size_of(grads_.dtype), words = size_of(indices_.dtype) / 4;
    const std::int64_t start = stretch.start + begin;
    const Word* indices = indices_.data<Word>() + start * words;
    ReadAhead next_grads(grads_.data<void>(), (start + kChunk) * grad_size, kWidth * grad_size);
    const std::int64_t rows_begin = is_one_row_ ? 0 : begin;
    const Word *tops = &tops_[rows_begin], *bottoms = &bottoms_[rows_begin],
               *lefts = &lefts_[begin], *rights = &rights_[begin], *offsets = &offsets_[begin];
    Words furthest = splat<Word>(0);
    for_each_vector<kWidth>(
        0, count, [&](std::int64_t at, int lanes) __attribute__((always_inline)) {
          next_grads.fetch();
          // Any index outside the plane becomes the pixel after its last.
          const Words index = hn::Min(pixels, load_indices(indices + at * words, words, lanes));
          const Words y = by_width.quotient(index), x = index - y * by_width.divisor;
          const Words down = y - top - load(tops + at), across = x - load(lefts + at);
          // The sign bit marks an index that is no tap of its window.
          Words misses =
              down | across | (bottom + load(bottoms + at) - y) | (load(rights + at) - x);
          if (HWY_UNLIKELY(is_dilated)) {
            misses |= between_taps(down, by_row_step_) | between_taps(across, by_column_step_);
          }
          Words place =
              (index * channels + load(offsets + at) - first) | (misses & splat(1U << 31));
          if (lanes < kWidth) place = hn::IfThenElseZero(hn::FirstN(Tag<Word>(), lanes), place);
          furthest = hn::Max(furthest, place);
          store(place, places + at);
        });
    return hn::AllTrue(Tag<Word>(), furthest < splat<Word>(stretch.size));
  }

  struct VectorDivider {
    HWY_INLINE explicit VectorDivider(Divider by)
        : divisor(splat(static_cast<Word>(by.divisor))),
          multiplier(splat(by.multiplier)),
          shift(splat(by.shift)) {}

    // As quotient_of.
    HWY_INLINE Words quotient(Words number) const {
      const auto odds = hn::ShiftRight<32>(hn::BitCast(Tag<std::uint64_t>(), number));
      const auto odd = hn::MulEven(hn::BitCast(Tag<Word>(), odds), multiplier);
      const auto even = hn::ShiftRight<32>(hn::MulEven(number, multiplier));
      return (hn::OddEven(hn::BitCast(Tag<Word>(), odd), hn::BitCast(Tag<Word>(), even)) +
              number) >>
             shift;
    }

    Words divisor, multiplier, shift;
  };

  // Negative unless the distance is a whole number of steps.
  static HWY_INLINE Words between_taps(Words distance, Divider by_step) {
    const VectorDivider by(by_step);
    return by.quotient(distance) * by.divisor - distance;
  }

  const View &grads_, &indices_;
  int channels_, pixels_;
  bool is_one_row_;  // Its tops and bottoms are all 0, so those of one chunk serve any length.
  Divider by_width_, by_row_step_, by_column_step_;
  std::int64_t output_step_;  // The bytes of the result for half a batch.

  // The pixels that each window of a stretch holds, and what it adds to its place.
  AlignedVector<Word> tops_, bottoms_, lefts_, rights_, offsets_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

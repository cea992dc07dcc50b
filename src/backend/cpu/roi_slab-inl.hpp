// The ROI ops run their lanes across a block of channels, which share their bins. A Slab brings
// pixels into that order, in the type that is computed with, and a BinWriter turns results back.
#if defined(TERCET_CPU_ROI_SLAB_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_SLAB_INL
#undef TERCET_CPU_ROI_SLAB_INL
#else
#define TERCET_CPU_ROI_SLAB_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>

#include "backend/cpu/interleave-inl.hpp"
#include "backend/launch.hpp"
#include "backend/portable/roi.h"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Two vectors halve the cost of a bin's loops, and a usual map's slab still fits the second cache.
inline constexpr int kBlockVectors = 2;

template <class Word>
inline constexpr int kBlock = kBlockVectors * kLanes<Word>;

template <class Word>
using Block = std::array<Vector<Word>, kBlockVectors>;

// A pixel in a long run comes about this many times cheaper than one in a box's short rows.
inline constexpr int kSlabGain = 3;

struct Rectangle {
  Range rows, columns;

  int height() const { return std::max(rows.end - rows.begin, 0); }
  int width() const { return std::max(columns.end - columns.begin, 0); }
  std::int64_t area() const { return std::int64_t{height()} * width(); }

  // The least that holds both.
  Rectangle joined(const Rectangle& other) const {
    if (area() == 0 || other.area() == 0) return area() == 0 ? other : *this;
    const auto join = [](Range a, Range b) {
      return Range{std::min(a.begin, b.begin), std::max(a.end, b.end)};
    };
    return {join(rows, other.rows), join(columns, other.columns)};
  }
};

// Runs of an array's elements, and a row of words for each, with room for whole vectors.
template <class Word>
struct Runs {
  void* memory;
  std::int64_t first, pitch;
  int count, length;
  Word* words;
  int word_pitch;

  std::int64_t ahead = 0;  // From an element to one that the next call will want.

  // Calls body(elements, words, count) for each vector.
  template <class T, class Body>
  HWY_INLINE void for_each(const Body& body) const {
    for (int run = 0; run < count; ++run) {
      T* elements = static_cast<T*>(memory) + first + run * pitch;
      Word* row = words + run * word_pitch;
      for_each_vector<kLanes<Word>>(0, length, [&](int at, int lanes) {
        if (ahead != 0) __builtin_prefetch(elements + at + ahead, 0, 2);
        body(elements + at, row + at, lanes);
      });
    }
  }
};

// These two are all that depends on the dtype. The first returns whether the words lost anything.
template <class Word>
using ReadRuns = bool (*)(Runs<Word>);
template <class Word>
using WriteRuns = void (*)(Runs<Word>);

// Transposes a dense matrix, whose rows it rounds up to whole vectors.
template <class Word>
HWY_NOINLINE void turn_words(const Word* from, int rows, int columns, Word* to, int to_pitch) {
  for (int row = 0; row < rows; row += kLanes<Word>) {
    deinterleave_vector(from + row * columns, columns, to + row, to_pitch);
  }
}

// A rectangle of one image's pixels, with a block of channels for each.
template <class Word>
class Slab {
 public:
  static constexpr int kChunk = 128;  // Pixels that are turned at a time.

  // Memory for several slabs, which together take about twice what the features do at most.
  static View allocate(Launch& launch, const View& features, std::int64_t count) {
    constexpr std::int64_t kAlwaysAffordable = 4096;
    const std::int64_t affordable = 2 * features.bytes() / count / sizeof(Block<Word>);
    const std::int64_t capacity =
        std::min(std::max(affordable, kAlwaysAffordable), features.shape[1] * features.shape[2]);
    return launch.scratch({count, capacity, kBlock<Word>}, kDTypeOf<Word>);
  }

  Slab(const View& features, bool is_planar, ReadRuns<Word> read, const View& memory,
       std::int64_t index)
      : features_(features),
        is_planar_(is_planar),
        read_(read),
        words_(memory.data<Word>() + index * memory.shape[1] * kBlock<Word>),
        capacity_(memory.shape[1]) {}

  void choose(std::int64_t image, Range channels) {
    first_ =
        features_.offset + image * features_.strides[0] + channels.begin * features_.strides[3];
    channels_ = channels.end - channels.begin;
    held_ = {};
    has_lost_bits_ = false;
  }

  // Loads pixels that it does not hold, if it has room and they are no more than `worth`.
  bool tries_to_hold(const Rectangle& pixels, std::int64_t worth) {
    if (held_.joined(pixels).area() == held_.area()) return true;
    if (pixels.area() > std::min(capacity_, worth)) return false;

    // Whole rows are one run.
    const Rectangle rows{pixels.rows, {0, static_cast<int>(features_.shape[2])}};
    load(rows.area() <= std::min(capacity_, pixels.area() * 3 / 2) ? rows : pixels);
    return true;
  }

  // There is always room for a chunk of a row.
  HWY_NOINLINE void load(const Rectangle& pixels) {
    held_ = pixels;
    const std::int64_t width = features_.shape[2];
    const int runs = pixels.width() == width ? 1 : pixels.height();
    const auto length = static_cast<int>(pixels.area() / runs);
    for (int run = 0; run < runs; ++run) {
      const std::int64_t start = (pixels.rows.begin + run) * width + pixels.columns.begin;
      for (std::int64_t done = 0; done < length; done += kChunk) {
        // The processor does not foresee so many short runs.
        const std::int64_t next_run = run + 1 < runs ? width - done : 0;
        load_chunk(start + done, static_cast<int>(std::min<std::int64_t>(kChunk, length - done)),
                   done + kChunk < length ? std::min<std::int64_t>(kChunk, length - done - kChunk)
                                          : next_run,
                   words_ + (std::int64_t{run} * length + done) * kBlock<Word>);
      }
    }
  }

  // Of a pixel that it holds. The next row's lies row_pitch() further on.
  const Word* at(int y, int x) const {
    return words_ + (y - held_.rows.begin) * row_pitch() +
           std::int64_t{x - held_.columns.begin} * kBlock<Word>;
  }
  std::int64_t row_pitch() const {
    return std::int64_t{held_.columns.end - held_.columns.begin} * kBlock<Word>;
  }
  const Rectangle& held() const { return held_; }
  bool has_lost_bits() const { return has_lost_bits_; }

 private:
  void load_chunk(std::int64_t pixel, int count, std::int64_t ahead, Word* to) {
    if (is_planar_) {
      has_lost_bits_ |= read_({features_.memory, first_ + pixel, features_.strides[3], channels_,
                               count, planes_.data(), count, ahead});
      return turn_words(planes_.data(), kBlock<Word>, count, to, kBlock<Word>);
    }
    if (channels_ <= kLanes<Word>) std::fill_n(to, count * kBlock<Word>, Word{});
    const std::int64_t pitch = features_.shape[3];
    has_lost_bits_ |= read_({features_.memory, first_ + pixel * pitch, pitch, count, channels_, to,
                             kBlock<Word>, ahead * pitch});
  }

  alignas(64) std::array<Word, kBlock<Word> * kChunk + kLanes<Word>> planes_{};
  const View& features_;
  bool is_planar_;
  ReadRuns<Word> read_;
  Word* words_;
  std::int64_t capacity_;
  std::int64_t first_ = 0;
  int channels_ = 0;
  Rectangle held_{};
  bool has_lost_bits_ = false;
};

// Takes a box's bins in order, with a block of channels for each.
template <class Word>
class BinWriter {
 public:
  BinWriter(const View& result, WriteRuns<Word> write)
      : result_(result), write_(write), bins_(result.shape[2] * result.shape[3]) {}

  void start(std::int64_t box, Range channels) {
    const std::int64_t first = (box * result_.shape[1] + channels.begin) * bins_;
    first_ = result_.offset + first;
    channels_ = channels.end - channels.begin;
    left_ = bins_;
    ahead_ = result_.data<std::byte>() + first * size_of(result_.dtype);
    step_ = channels_ * size_of(result_.dtype);
  }

  HWY_INLINE void put(const Block<Word>& block) {
    // The stores come all at once, and would each wait for their line.
    __builtin_prefetch(ahead_, 1);
    __builtin_prefetch(ahead_ + step_ / 2, 1);
    ahead_ += step_;
    const int place = count_++;
    for (int i = 0; i < kBlockVectors; ++i) {
      store(block[i], &bins_first_[place * kBlock<Word> + i * kLanes<Word>]);
    }
    if (--left_ == 0 || place + 1 == kBins) flush();
  }

 private:
  static constexpr int kBins = 64;

  HWY_NOINLINE void flush() {
    turn_words(bins_first_.data(), count_, kBlock<Word>, channels_first_.data(), kBins);
    write_({result_.memory, first_, bins_, channels_, count_, channels_first_.data(), kBins});
    first_ += count_;
    count_ = 0;
  }

  alignas(64) std::array<Word, kBins * kBlock<Word>> bins_first_{}, channels_first_{};
  const View& result_;
  WriteRuns<Word> write_;
  std::int64_t bins_, first_ = 0, left_ = 0;
  const std::byte* ahead_ = nullptr;
  int step_ = 0, channels_ = 0, count_ = 0;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// A task is a batch of the stream that fits the first cache. Philox runs with one block in each
// lane, and then plain loops, which the compiler vectorises, turn its words into numbers.
#define HWY_TARGET_INCLUDE "backend/cpu/random.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numbers>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/random.h"
#include "backend/random.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kBatchWords = 1024;
using Words = std::array<std::uint32_t, kBatchWords>;

template <class Real>
constexpr int kWordsPerReal = sizeof(Real) / sizeof(std::uint32_t);
template <class Real>
using Reals = std::array<Real, kBatchWords / kWordsPerReal<Real>>;

// As random_block, for the blocks that hold `count` words. A word sits in the low half of a wide
// lane, where the multiplier reads it; what gathers in the high half does no harm.
HWY_NOINLINE void generate(std::uint64_t seed, std::int64_t first_block, int count, Words& words) {
  using Wide = std::uint64_t;
  const auto times = [](Vector<Wide> word, std::uint32_t factor) {
    return hn::MulEven(hn::BitCast(Tag<std::uint32_t>(), word), splat(factor));
  };
  const auto join = [](Vector<Wide> low, Vector<Wide> high) {
    return hn::Or(hn::And(low, splat<Wide>(0xFFFFFFFF)), hn::ShiftLeft<32>(high));
  };
  Vector<Wide> block = count_from<Wide>(first_block);
  for (int at = 0; at < count; at += kWordsPerBlock * kLanes<Wide>) {
    Vector<Wide> a = block, b = hn::ShiftRight<32>(block), c = hn::Zero(Tag<Wide>()), d = c;
#pragma GCC unroll 10
    for (Wide round = 0; round < philox4x32_rounds; ++round) {
      const Vector<Wide> first = times(a, PHILOX_M4x32_0), second = times(c, PHILOX_M4x32_1);
      a = hn::ShiftRight<32>(second) ^ b ^ splat<Wide>(seed + round * PHILOX_W32_0);
      c = hn::ShiftRight<32>(first) ^ d ^ splat<Wide>((seed >> 32) + round * PHILOX_W32_1);
      b = second;
      d = first;
    }
    std::array<Wide, 2 * kLanes<Wide>> blocks;
    hn::StoreInterleaved2(join(a, b), join(c, d), Tag<Wide>(), blocks.data());
    std::memcpy(&words[at], blocks.data(), sizeof blocks);
    block = block + splat<Wide>(kLanes<Wide>);
  }
}

// Calls body(words, first, count) for each batch of elements. Words past them hold some value.
template <class Body>
void for_each_batch(std::int64_t size, int words_per_draw, std::uint64_t seed, const Body& body) {
  const std::int64_t batch = kBatchWords / words_per_draw;
  parallel_for(divide_up(size, batch), 2 * sizeof(Words), [&](auto begin, auto end) {
    alignas(Vector<float>) Words words{};
    for (std::int64_t first = begin * batch; first < end * batch; first += batch) {
      const int count = static_cast<int>(std::min(batch, size - first));
      generate(seed, first * words_per_draw / kWordsPerBlock, count * words_per_draw, words);
      body(words, first, count);
    }
  });
}

template <class Real>
HWY_NOINLINE void make_uniform(const Words& words, int count, const Interval& interval,
                               Real* HWY_RESTRICT reals) {
  const Real half_low = interval.half_low, half_length = interval.half_length;
  const Real first = interval.first, last = interval.last;
  for (int at = 0; at < count; ++at) {
    reals[at] = draw_uniform(&words[at * kWordsPerReal<Real>], half_low, half_length, first, last);
  }
}

// Writes whole vectors of pairs.
template <class Real>
HWY_NOINLINE void make_normal(const Words& words, int count, Real mean, Real stddev,
                              Real* HWY_RESTRICT reals) {
  const Tag<Real> tag;
  const int pairs = static_cast<int>(round_up(divide_up(count, 2), kLanes<Real>));
  Reals<Real> tails, angles;
  for (int at = 0; at < pairs; ++at) {
    draw_polar(&words[2 * at * kWordsPerReal<Real>], &tails[at], &angles[at]);
  }
  for (int at = 0; at < pairs; at += kLanes<Real>) {
    const Vector<Real> radius = hn::Sqrt(splat<Real>(-2) * hn::Log(tag, load(&tails[at])));
    const Vector<Real> angle = load(&angles[at]) * splat(std::numbers::pi_v<Real>);
    hn::StoreInterleaved2(splat(mean) + splat(stddev) * (radius * hn::Cos(tag, angle)),
                          splat(mean) + splat(stddev) * (radius * hn::Sin(tag, angle)), tag,
                          reals + 2 * at);
  }
}

// make(words, count, reals) computes a batch, which is then rounded to the result's dtype.
template <class T, class Make>
void fill_reals(const View& result, std::uint64_t seed, const Make& make) {
  using Real = RealFor<T>;
  const auto fill = [&](const Words& words, std::int64_t first, int count) {
    alignas(Vector<Real>) Reals<Real> reals;
    make(words, count, reals.data());
    T* to = result.data<T>() + first;
    for_each_vector<kLanes<Real>>(
        0, count, [&](int at, int lanes) { store_real(load(&reals[at]), to + at, lanes); });
  };
  for_each_batch(result.size(), kWordsPerReal<Real>, seed, fill);
}

HWY_NOINLINE std::uint64_t redraw(const Words& words, std::int64_t first, int at,
                                  int words_per_draw, std::uint64_t seed,
                                  const IntegerRange& range) {
  const std::int64_t word = (first + at) * words_per_draw;
  return draw_integer(&words[at * words_per_draw], words_per_draw, range, seed,
                      word / kWordsPerBlock, word % kWordsPerBlock);
}

// Rejections are rare, so the first loop only notes that there was one.
template <int words_per_draw, class Word>
void make_integers(const Words& words, std::int64_t first, int count, std::uint64_t seed,
                   IntegerRange range, Word* HWY_RESTRICT integers) {
  int rejected = 0;
  for (int at = 0; at < count; ++at) {
    std::uint64_t integer = 0;
    rejected += try_integer(&words[at * words_per_draw], words_per_draw, range, &integer) ? 0 : 1;
    integers[at] = static_cast<Word>(integer);
  }
  for (int at = 0; rejected > 0 && at < count; ++at) {
    integers[at] = static_cast<Word>(redraw(words, first, at, words_per_draw, seed, range));
  }
}

template <int words_per_draw, class Word>
void fill_integers(const View& result, std::uint64_t seed, IntegerRange range) {
  const auto fill = [&](const Words& words, std::int64_t first, int count) {
    make_integers<words_per_draw>(words, first, count, seed, range, result.data<Word>() + first);
  };
  for_each_batch(result.size(), words_per_draw, seed, fill);
}

struct Random final : RandomKernels {
  void uniform(Launch& /*launch*/, const View& result, std::uint64_t seed,
               const Interval& interval) const override {
    visit_dtype<kReal>(result.dtype, [&]<class T>() {
      fill_reals<T>(result, seed, [&](const Words& words, int count, RealFor<T>* reals) {
        make_uniform(words, count, interval, reals);
      });
    });
  }

  void normal(Launch& /*launch*/, const View& result, std::uint64_t seed, double mean,
              double stddev) const override {
    visit_dtype<kReal>(result.dtype, [&]<class T>() {
      fill_reals<T>(result, seed, [&](const Words& words, int count, RealFor<T>* reals) {
        make_normal<RealFor<T>>(words, count, mean, stddev, reals);
      });
    });
  }

  void integers(Launch& /*launch*/, const View& result, std::uint64_t seed,
                IntegerRange range) const override {
    visit_word(result.dtype, [&]<class Word>() {
      if constexpr (sizeof(Word) == 4 || sizeof(Word) == 8) {
        if (takes_two_words(range)) return fill_integers<2, Word>(result, seed, range);
      }
      if constexpr (sizeof(Word) <= 8) fill_integers<1, Word>(result, seed, range);
    });
  }
};

}  // namespace

const RandomKernels& random_kernels() { return instance<Random>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

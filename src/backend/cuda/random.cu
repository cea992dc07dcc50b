// A thread takes one block of the stream at a time, and stores its two or four elements at once.
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/random.h"
#include "backend/random.hpp"

namespace tercet::impl::cuda {
namespace {

// Enough to share the cost of expanding the seed into a key for each round.
constexpr int kBlocksPerThread = 4;

// Each of these turns the words of a block into its elements.
template <class T, class Real = RealFor<T>>
struct Uniform {
  using Element = T;
  static constexpr int kCount = kWordsPerBlock * 4 / sizeof(Real);

  __device__ void operator()(const std::uint32_t* words, std::int64_t /*block*/,
                             T* elements) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const std::uint32_t* draw = words + i * (kWordsPerBlock / kCount);
      elements[i] = narrow<T>(draw_uniform(draw, half_low, half_length, first, last));
    }
  }

  Real half_low, half_length, first, last;
};

__device__ void sine_and_cosine(float half_turns, float* sine, float* cosine) {
  sincospif(half_turns, sine, cosine);
}
__device__ void sine_and_cosine(double half_turns, double* sine, double* cosine) {
  sincospi(half_turns, sine, cosine);
}

template <class T, class Real = RealFor<T>>
struct Normal {
  using Element = T;
  static constexpr int kCount = kWordsPerBlock * 4 / sizeof(Real);

  __device__ void operator()(const std::uint32_t* words, std::int64_t /*block*/,
                             T* elements) const {
#pragma unroll
    for (int i = 0; i < kCount; i += 2) {
      Real tail, angle, sine, cosine;
      draw_polar(words + i * (kWordsPerBlock / kCount), &tail, &angle);
      sine_and_cosine(angle, &sine, &cosine);
      const Real radius = sqrt(-2 * std::log(tail));
      elements[i] = narrow<T>(mean + stddev * (radius * cosine));
      elements[i + 1] = narrow<T>(mean + stddev * (radius * sine));
    }
  }

  Real mean, stddev;
};

template <class Word, int words_per_draw>
struct Integers {
  using Element = Word;
  static constexpr int kCount = kWordsPerBlock / words_per_draw;

  __device__ void operator()(const std::uint32_t* words, std::int64_t block, Word* elements) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int first = i * words_per_draw;
      elements[i] =
          static_cast<Word>(draw_integer(words + first, words_per_draw, range, seed, block, first));
    }
  }

  IntegerRange range;
  std::uint64_t seed;
};

template <class Distribution, class T = typename Distribution::Element>
__global__ void __launch_bounds__(kThreads)
    draw_blocks(T* __restrict__ result, std::int64_t size, std::uint64_t seed,
                Distribution distribution) {
  constexpr int kCount = Distribution::kCount;
  for (std::int64_t block = thread_number(); block * kCount < size; block += thread_total()) {
    const philox4x32_ctr_t words = random_block(seed, block, 0);
    Pack<T, kCount> pack;
    distribution(words.v, block, pack.lanes);
    if ((block + 1) * kCount <= size) {
      reinterpret_cast<Pack<T, kCount>*>(result)[block] = pack;
    } else {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        if (block * kCount + i < size) result[block * kCount + i] = pack.lanes[i];
      }
    }
  }
}

template <class Distribution>
void fill(Launch& launch, const View& result, std::uint64_t seed, Distribution distribution) {
  using T = typename Distribution::Element;
  const Grid grid = grid_for(divide_up(result.size(), Distribution::kCount * kBlocksPerThread));
  run(launch, grid, draw_blocks<Distribution, T>, result.data<T>(), result.size(), seed,
      distribution);
}

struct Random final : RandomKernels {
  void uniform(Launch& launch, const View& result, std::uint64_t seed,
               const Interval& interval) const override {
    visit_dtype<kReal>(result.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      fill(launch, result, seed,
           Uniform<T>{static_cast<Real>(interval.half_low), static_cast<Real>(interval.half_length),
                      static_cast<Real>(interval.first), static_cast<Real>(interval.last)});
    });
  }

  void normal(Launch& launch, const View& result, std::uint64_t seed, double mean,
              double stddev) const override {
    visit_dtype<kReal>(result.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      fill(launch, result, seed, Normal<T>{static_cast<Real>(mean), static_cast<Real>(stddev)});
    });
  }

  void integers(Launch& launch, const View& result, std::uint64_t seed,
                IntegerRange range) const override {
    visit_word(result.dtype, [&]<class Word>() {
      if constexpr (sizeof(Word) == 4 || sizeof(Word) == 8) {
        if (takes_two_words(range))
          return fill(launch, result, seed, Integers<Word, 2>{range, seed});
      }
      if constexpr (sizeof(Word) <= 8) fill(launch, result, seed, Integers<Word, 1>{range, seed});
    });
  }
};

}  // namespace

const RandomKernels& random_kernels() { return instance<Random>(); }

}  // namespace tercet::impl::cuda

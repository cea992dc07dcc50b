#include "backend/random.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kRandomSource;

namespace {

// Four blocks, which share the cost of expanding the seed into a key for each round.
constexpr int kWordsPerItem = 16;

template <class... Parameters>
void fill(Launch& launch, const char* kernel, const std::string& element, int words_per_draw,
          const View& result, std::uint64_t seed, Parameters... parameters) {
  const Program program{kRandomSource, element + define("WORDS_PER_DRAW", words_per_draw)};
  const Items items{divide_up(result.size() * words_per_draw, kWordsPerItem)};
  run(launch, program, kernel, items, result, result.size(), seed, parameters...);
}

template <class... Doubles>
void fill_reals(Launch& launch, const char* kernel, const View& result, std::uint64_t seed,
                Doubles... parameters) {
  const std::string element = define_element(result.dtype);
  if (result.dtype == DType::float64) {
    fill(launch, kernel, element, 2, result, seed, parameters...);
  } else {
    fill(launch, kernel, element, 1, result, seed, static_cast<float>(parameters)...);
  }
}

struct Random final : RandomKernels {
  void uniform(Launch& launch, const View& result, std::uint64_t seed,
               const Interval& interval) const override {
    fill_reals(launch, "draw_uniforms", result, seed, interval.half_low, interval.half_length,
               interval.first, interval.last);
  }

  void normal(Launch& launch, const View& result, std::uint64_t seed, double mean,
              double stddev) const override {
    fill_reals(launch, "draw_normals", result, seed, mean, stddev);
  }

  void integers(Launch& launch, const View& result, std::uint64_t seed,
                IntegerRange range) const override {
    fill(launch, "draw_integers", define_word("INTEGER", result.dtype),
         takes_two_words(range) ? 2 : 1, result, seed, range);
  }
};

}  // namespace

const RandomKernels& random_kernels() { return instance<Random>(); }

}  // namespace tercet::impl::opencl

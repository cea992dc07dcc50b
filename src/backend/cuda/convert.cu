// One kernel for each pair of element widths. The encodings are arguments, on which all threads
// branch alike.
#include "backend/common/encoding.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kWordsPerThread = 8;

template <class From, class To>
__global__ void __launch_bounds__(kThreads)
    convert_words(const From* __restrict__ source, To* __restrict__ target, std::int64_t count,
                  int from_encoding, int to_encoding) {
  for (std::int64_t first = std::int64_t{blockIdx.x} * kThreads * kWordsPerThread + threadIdx.x;
       first < count; first += thread_total() * kWordsPerThread) {
    From words[kWordsPerThread] = {};
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      if (first + i * kThreads < count) words[i] = source[first + i * kThreads];
    }
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      Bits bits{};
      memcpy(&bits, &words[i], sizeof(From));
      bits = convert_bits(bits, sizeof(From), from_encoding, sizeof(To), to_encoding);
      if (first + i * kThreads < count) target[first + i * kThreads] = same_bits<To>(bits);
    }
  }
}

}  // namespace

void convert_elements(Launch& launch, const View& source, const View& target) {
  visit_word(source.dtype, [&]<class From>() {
    visit_word(target.dtype, [&]<class To>() {
      run(launch, grid_for(divide_up(source.size(), kWordsPerThread)), convert_words<From, To>,
          source.data<From>(), target.data<To>(), source.size(), encoding_of(source.dtype),
          encoding_of(target.dtype));
    });
  });
}

}  // namespace tercet::impl::cuda

// unpool_group.h says how gradients are gathered, and unpool.h how unpooling works.
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/pool.cuh"
#include "backend/unpool.hpp"

namespace tercet::impl::cuda {
namespace {

// Of a run of equal indices only the last makes a claim.
template <class Index>
__global__ void __launch_bounds__(kThreads)
    claim_elements(const Index* __restrict__ indices, int* owners, UnpoolPiece piece) {
  indices += piece.first_image * piece.by_values.divisor;
  const std::int64_t channels = piece.by_channels.divisor;
  for (std::int64_t at = thread_number(); at < piece.values; at += thread_total()) {
    const Division value = divide(at, piece.by_values);
    const Index index = indices[at];
    const bool is_last =
        value.remainder + channels >= piece.by_values.divisor || indices[at + channels] != index;
    const std::int64_t place = claimed_place(piece, value, index);
    if (is_last && place >= 0) atomicMax(owners + place, static_cast<int>(value.remainder) + 1);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    fetch_values(const Word* __restrict__ values, const int* __restrict__ owners,
                 Word* __restrict__ images, UnpoolPiece piece) {
  images += piece.first_image * piece.by_elements.divisor + piece.begin;
  for (std::int64_t at = thread_number(); at < piece.length; at += thread_total()) {
    const int owner = owners[at];
    images[at] = owner > 0 ? values[owning_value(piece, at, owner)] : Word{};
  }
}

struct Unpool final : UnpoolKernels {
  void max_pool_backward(Launch& launch, const View& grads, const View& indices, const View& images,
                         const Tiling& tiling) const override {
    visit_dtype<kReal>(grads.dtype, [&]<class T>() {
      if (indices.dtype == DType::int32) {
        spread<T, false>(launch, grads, indices.data<std::int32_t>(), images, tiling, tiling);
      } else {
        spread<T, false>(launch, grads, indices.data<std::int64_t>(), images, tiling, tiling);
      }
    });
  }

  void max_unpool(Launch& launch, const View& values, const View& indices,
                  const View& images) const override {
    const auto fill = [&](const UnpoolPiece& piece, const View& owners) {
      const auto claim = [&]<class Index>(const Index* all) {
        run(launch, grid_for(piece.values), claim_elements<Index>, all, owners.data<int>(), piece);
      };
      if (indices.dtype == DType::int32) {
        claim(indices.data<std::int32_t>());
      } else {
        claim(indices.data<std::int64_t>());
      }
      visit_word(values.dtype, [&]<class Word>() {
        run(launch, grid_for(fetching_threads(piece)), fetch_values<Word>, values.data<Word>(),
            owners.data<int>(), images.data<Word>(), piece);
      });
    };
    for_each_unpooled_piece(launch, values, indices, images, fill);
  }
};

}  // namespace

const UnpoolKernels& unpool_kernels() { return instance<Unpool>(); }

}  // namespace tercet::impl::cuda

#include "backend/unpool.hpp"
#include "backend/common/pool.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/pool.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kUnpoolSource;

namespace {

struct Unpool final : UnpoolKernels {
  void max_pool_backward(Launch& launch, const View& grads, const View& indices, const View& images,
                         const Tiling& tiling) const override {
    spread(launch, grads, &indices, images, tiling, tiling);
  }

  void max_unpool(Launch& launch, const View& values, const View& indices,
                  const View& images) const override {
    const Program program{kUnpoolSource,
                          define_word("Word", values.dtype) +
                              define("INDEX", integer_as_wide_as(indices.dtype, true))};
    const auto fill = [&](const UnpoolPiece& piece, const View& owners) {
      run(launch, program, "claim_elements", Items{piece.values}, indices, owners, piece);
      run(launch, program, "fetch_values", Items{fetching_threads(piece)}, values, owners, images,
          piece);
    };
    for_each_unpooled_piece(launch, values, indices, images, fill);
  }
};

}  // namespace

const UnpoolKernels& unpool_kernels() { return instance<Unpool>(); }

}  // namespace tercet::impl::opencl

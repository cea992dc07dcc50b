#include "backend/matmul.hpp"

#include <string>

#include "backend/common/conv.hpp"
#include "backend/common/matmul_plan.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/matmul/clblast.hpp"
#include "backend/opencl/run.hpp"
#include "backend/opencl/vendor.hpp"

namespace tercet::impl::opencl {

extern const char* const kMatmulConvTilesSource;
extern const char* const kMatmulConvolveSource;
extern const char* const kMatmulDotsSource;
extern const char* const kMatmulTilesSource;

namespace {

// CLBlast takes seconds to compile, launches several kernels for each matrix, and is fast only on
// devices that it was tuned for. Our own tiles are shaped for float32.
bool prefers_clblast(const MatrixProduct& product) {
  const bool is_large = std::min({product.rows, product.columns, product.depth}) >= 512;
  return is_large && product.dtype() != DType::float32;
}

// Chooses the types of matmul.h.
std::string define_product(DType dtype) {
  const DType sum = product_sum_dtype(dtype);
  if (is(dtype, kInteger)) return define_word("STORED", dtype) + define_word("Sum", sum);
  const std::string real = part_of(sum) == DType::float64 ? "double" : "float";
  if (is(dtype, kReal)) return define_element(dtype) + define("Sum", real);
  return define("STORED", real + "2") + define("Sum", real + "2") + define("COMPLEX", 1);
}

std::string define_quad(const char* name, DType dtype) {
  return define(name, size_of(dtype) == 16 ? "ulong8" : integer_as_wide_as(dtype, false) + "4");
}

struct TileShape {
  int down, across;  // Items.
  int side;          // Of the square of c that an item computes.
  int depth;         // Terms in a step.

  int rows() const { return down * side; }
  int columns() const { return across * side; }
};

// Large tiles are the faster, if their sums fit the registers and they fill the device. Either
// shape stays within the 32 KiB of local memory that every device has.
TileShape choose_tile(const MatrixProduct& product, int group) {
  const auto sum_size = static_cast<int>(size_of(product_sum_dtype(product.dtype())));
  const int across = group >= 128 ? 16 : 8;
  const TileShape large{.down = group / across, .across = across, .side = 8, .depth = 8};
  const TileShape small{.down = large.down, .across = across, .side = 4, .depth = 64 / sum_size};
  const bool is_large = sum_size == 4 && product.rows > small.rows() &&
                        product.columns > small.columns() &&
                        count_tiles(product, large.rows(), large.columns()) >= kBusyTileGroups / 2;
  return is_large ? large : small;
}

template <class Plan>
void run_in_slices(Launch& launch, const Program& program, const char* kernel,
                   const MatrixProduct& product, const Plan& plan) {
  const View partials = partial_sums(launch, product, plan.slices);
  run(launch, program, kernel, Groups{plan.group_count}, product.a.corners, product.b.corners,
      product.c.corners, partials, plan);
  if (plan.slices.count == 1) return;
  const Program dots{kMatmulDotsSource, define_product(product.dtype())};
  const DotPlan adding = plan_adding_slices(product, plan.slices, group_size(launch, dots));
  run(launch, dots, "add_slices", Groups{adding.group_count}, partials, product.c.corners, adding);
}

void multiply_dots(Launch& launch, const MatrixProduct& product) {
  const Program program{kMatmulDotsSource, define_product(product.dtype())};
  run_in_slices(launch, program, "multiply_dots", product,
                plan_dots(product, group_size(launch, program)));
}

void multiply_tiles(Launch& launch, const MatrixProduct& product) {
  const DType dtype = product.dtype();
  const TileShape tile = choose_tile(product, group_size(launch, {kMatmulTilesSource}));
  // Large tiles come close to 128 registers, past which a multiprocessor holds only one group.
  const Program program{
      kMatmulTilesSource,
      define_product(dtype) + define_quad("TBits", dtype) +
          define_quad("SumBits", product_sum_dtype(dtype)) + define("ACROSS", tile.across) +
          define("SIDE", tile.side) + define("DEPTH", tile.depth) +
          tuning_for(queue_of(launch).context().device(), tile.side == 8 ? 128 : 0)};
  run_in_slices(launch, program, "multiply_tiles", product,
                plan_product_tiles(product, tile.rows(), tile.columns()));
}

void convolve_in_tiles(Launch& launch, const ConvViews& views, const ConvLayer& layer) {
  const Program program{kMatmulConvTilesSource, tuning_for(queue_of(launch).context().device(), 0),
                        kConvGroup};
  const ConvTilePlan plan = plan_conv_tiles(layer, group_size(launch, program));
  const View arranged = launch.scratch({plan.weight_count}, DType::float32);
  run(launch, program, "arrange_weights", Items{plan.weight_count}, views.weights, arranged, plan);
  run(launch, program, "convolve_tiles", Groups{plan.tile_count}, views.images, arranged,
      views.bias, views.result, plan);
}

struct Matmul final : MatmulKernels {
  void multiply(Launch& launch, const MatrixProduct& product) const override {
    if (prefers_dots(product)) return multiply_dots(launch, product);
    if (prefers_clblast(product) && multiply_with_clblast(launch, product)) return;
    multiply_tiles(launch, product);
  }

  bool takes_many_filters(Launch& launch, const ConvLayer& layer) const override {
    return suits_conv_tiles(layer, queue_of(launch).context().group_size(kConvGroup));
  }

  void convolve(Launch& launch, const ConvViews& views, const ConvLayer& layer) const override {
    if (layer.group_filters > kFewFilters) return convolve_in_tiles(launch, views, layer);
    const ConvolutionPlan plan = plan_convolution(layer, views.bias.memory != nullptr);
    run(launch, {kMatmulConvolveSource, define_element(layer.dtype)}, "convolve_strips",
        Items{plan.thread_count}, views.images, views.weights, views.bias, views.result, plan);
  }
};

}  // namespace

const MatmulKernels& matmul_kernels() { return instance<Matmul>(); }

}  // namespace tercet::impl::opencl

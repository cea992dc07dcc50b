#include "backend/common/conv.hpp"
#include "backend/common/matmul_plan.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/matmul/conv_tiles.cuh"
#include "backend/cuda/matmul/convolve.cuh"
#include "backend/cuda/matmul/cublas.cuh"
#include "backend/cuda/matmul/dots.cuh"
#include "backend/cuda/matmul/tiles.cuh"
#include "backend/matmul.hpp"

namespace tercet::impl::cuda {
namespace {

using namespace products;

template <class T, class Plan>
void run_in_slices(Launch& launch, void (*kernel)(const T*, const T*, T*, SumFor<T>*, Plan),
                   const MatrixProduct& product, const Plan& plan) {
  const View partials = partial_sums(launch, product, plan.slices);
  T* c = product.c.corners.data<T>();
  run(launch, {plan.group_count}, kernel, product.a.corners.data<T>(), product.b.corners.data<T>(),
      c, partials.data<SumFor<T>>(), plan);
  if (plan.slices.count == 1) return;
  const DotPlan adding = plan_adding_slices(product, plan.slices, kThreads);
  run(launch, {adding.group_count}, add_slices<T>, partials.data<SumFor<T>>(), c, adding);
}

void convolve_in_tiles(Launch& launch, const ConvViews& views, const ConvLayer& layer) {
  const ConvTilePlan plan = plan_conv_tiles(layer, kConvGroup);
  const View arranged = launch.scratch({plan.weight_count}, DType::float32);
  run(launch, grid_for(plan.weight_count), arrange_weights, views.weights.data<float>(),
      arranged.data<float>(), plan);
  run(launch, {plan.tile_count, kConvGroup}, convolve_tiles, views.images.data<float>(),
      arranged.data<float4>(), views.bias.data<float>(), views.result.data<float>(), plan);
}

struct Matmul final : MatmulKernels {
  void multiply(Launch& launch, const MatrixProduct& product) const override {
    const bool as_dots = prefers_dots(product);
    if (!as_dots && multiply_with_cublas(launch, product)) return;
    constexpr auto kKinds = static_cast<Kinds>(kUnsigned | kFloating);
    visit_dtype<kKinds>(without_sign(product.dtype()), [&]<class T>() {
      if (as_dots) {
        run_in_slices<T, DotPlan>(launch, multiply_dots<T>, product, plan_dots(product, kThreads));
      } else {
        run_in_slices<T, ProductTilePlan>(launch, multiply_tiles<T>, product,
                                          plan_product_tiles(product, kTileSide, kTileSide));
      }
    });
  }

  bool takes_many_filters(Launch& /*launch*/, const ConvLayer& layer) const override {
    return suits_conv_tiles(layer, kConvGroup);
  }

  void convolve(Launch& launch, const ConvViews& views, const ConvLayer& layer) const override {
    if (layer.group_filters > kFewFilters) return convolve_in_tiles(launch, views, layer);
    const ConvolutionPlan plan = plan_convolution(layer, views.bias.memory != nullptr);
    visit_dtype<kReal>(layer.dtype, [&]<class T>() {
      run(launch, grid_for(plan.thread_count), convolve_strips<T>, views.images.data<T>(),
          views.weights.data<T>(), views.bias.data<T>(), views.result.data<T>(), plan);
    });
  }
};

}  // namespace

const MatmulKernels& matmul_kernels() { return instance<Matmul>(); }

}  // namespace tercet::impl::cuda

#define HWY_TARGET_INCLUDE "backend/cpu/matmul.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/matmul/convolve-inl.hpp"
#include "backend/cpu/matmul/dots-inl.hpp"
#include "backend/cpu/matmul/openblas.hpp"
#include "backend/cpu/matmul/tiles-inl.hpp"
#include "backend/matmul.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

using namespace products;

template <template <class> class Kernel>
void compute(const MatrixProduct& product) {
  switch (part_of(product_sum_dtype(product.dtype()))) {
    case DType::uint32: return Kernel<std::uint32_t>(product).compute();
    case DType::uint64: return Kernel<std::uint64_t>(product).compute();
    case DType::float32: return Kernel<float>(product).compute();
    default: return Kernel<double>(product).compute();
  }
}

// Whether a call for each matrix would cost more than its arithmetic.
bool is_tiny(const MatrixProduct& product) {
  if (std::max(product.rows, product.columns) > kTinySide) return false;
  return product.depth <= 8 || product.rows * product.columns <= 16;
}

struct Matmul final : MatmulKernels {
  void multiply(Launch& /*launch*/, const MatrixProduct& product) const override {
    constexpr bool kHasWideVectors = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
    if (is_tiny(product)) return compute<Dots>(product);
    if (product.rows == 1 || product.columns == 1) return compute<Dots>(as_dot_products(product));
    if (!multiply_with_openblas(product, kHasWideVectors)) compute<Tiles>(product);
  }

  // The direct kernel fills whole vectors, and computes the columns between rows as well.
  bool takes_many_filters(Launch& /*launch*/, const ConvLayer& layer) const override {
    const WindowAxis& columns = layer.tiling.columns;
    return Phases{columns}.reach() <= columns.count && window_count(layer.tiling) >= kLanes<float>;
  }

  void convolve(Launch& /*launch*/, const ConvViews& views, const ConvLayer& layer) const override {
    if (layer.dtype == DType::float64) {
      Convolution<double>(views, layer).compute();
    } else {
      Convolution<float>(views, layer).compute();
    }
  }
};

}  // namespace

const MatmulKernels& matmul_kernels() { return instance<Matmul>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#include "backend/wrap.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/wrap_plan.h"

namespace tercet::impl::opencl {

extern const char* const kWrapSource;

namespace {

std::string define_summand(DType dtype) {
  if (is(dtype, kReal)) return define_element(dtype);
  if (is(dtype, kInteger)) return define_word("SUMMAND", dtype);
  return define("SUMMAND", dtype == DType::complex64 ? "float2" : "double2");
}

void add_terms(Launch& launch, const View& source, const View& images, const WrapPlan& plan) {
  run(launch, {kWrapSource, define_summand(images.dtype)}, "wrap_pixels", Items{plan.threads},
      source, images, plan);
}

struct Wrap final : WrapKernels {
  void wrap(Launch& launch, const View& patches, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, patches, images, plan_wrap(tiling, images.shape[0], tap_count(tiling), 1));
  }

  void fold(Launch& launch, const View& columns, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, columns, images, plan_wrap(tiling, images.shape[0], 1, window_count(tiling)));
  }
};

}  // namespace

const WrapKernels& wrap_kernels() { return instance<Wrap>(); }

}  // namespace tercet::impl::opencl

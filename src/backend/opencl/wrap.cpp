#include "backend/wrap.hpp"
#include "backend/common/wrap.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kWrapSource;

namespace {

std::string define_summand(DType dtype) {
  if (is(dtype, kReal)) return define_element(dtype);
  if (is(dtype, kInteger)) return define_word("SUMMAND", dtype);
  return define("SUMMAND", dtype == DType::complex64 ? "float2" : "double2");
}

void add_terms(Launch& launch, const View& source, const View& images, const Tiling& tiling,
               Inner inner) {
  const WrapShare share = takes_many_twins(images, tiling) ? kManyTwins : kManyTerms;
  const WrapPlan plan = plan_wrap(tiling, images.shape[0], inner, share);
  const Program program{kWrapSource, define_summand(images.dtype) + define("TWINS", share.twins) +
                                         define("TERMS", share.terms)};
  run(launch, program, "wrap_pixels", Items{plan.threads}, source, images, plan);
}

struct Wrap final : WrapKernels {
  void wrap(Launch& launch, const View& patches, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, patches, images, tiling, Inner::taps);
  }

  void fold(Launch& launch, const View& columns, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, columns, images, tiling, Inner::windows);
  }
};

}  // namespace

const WrapKernels& wrap_kernels() { return instance<Wrap>(); }

}  // namespace tercet::impl::opencl

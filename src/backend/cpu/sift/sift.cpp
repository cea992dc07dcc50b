// SIFT's stages as one family.
#define HWY_TARGET_INCLUDE "backend/cpu/sift/sift.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include "backend/cpu/sift/stages-inl.hpp"
#include "backend/portable/sift_describe.h"
#include "backend/sift.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

struct Sift final : SiftKernels {
  void prepare(Launch& /*launch*/, const View& image, const View& gray,
               const SiftInput& input) const override {
    prepare_gray(image, gray, input);
  }

  void find_extrema(Launch& /*launch*/, const PyramidView& pyramid,
                    const ListView& sites) const override {
    find_sites(pyramid, sites);
  }

  void refine(Launch& /*launch*/, const PyramidView& pyramid, const ListView& sites,
              const View& claims, const ListView& keypoints) const override {
    refine_sites(pyramid, sites, claims, keypoints);
  }

  void orient(Launch& /*launch*/, const PyramidView& pyramid, const ListView& keypoints,
              const ListView& oriented) const override {
    orient_keypoints(pyramid, keypoints, oriented);
  }

  void sort(Launch& /*launch*/, const View& keypoints) const override {
    auto* first = keypoints.data<SiftKeypoint>();
    std::sort(first, first + keypoints.shape[0],
              [](const SiftKeypoint& a, const SiftKeypoint& b) { return sift_precedes(&a, &b); });
  }

  void describe(Launch& /*launch*/, const PyramidView& pyramid, const View& keypoints,
                SiftStyle style, const View& descriptors) const override {
    describe_keypoints(pyramid, keypoints, style, descriptors);
  }

  void locate(Launch& /*launch*/, const View& keypoints, int upscale,
              const GeometryViews& geometry) const override {
    parallel_for(keypoints.shape[0], 16, [&](auto begin, auto end) {
      for (std::int64_t index = begin; index < end; ++index) {
        sift_write_geometry(keypoints.data<SiftKeypoint>()[index], upscale, index,
                            geometry.xy.data<float>(), geometry.scale.data<float>(),
                            geometry.angle.data<float>(), geometry.response.data<float>());
      }
    });
  }
};

}  // namespace

const SiftKernels& sift_kernels() { return instance<Sift>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

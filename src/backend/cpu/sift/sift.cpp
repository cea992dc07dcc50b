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
                const FeatureViews& features) const override {
    describe_keypoints(pyramid, keypoints, features);
  }
};

}  // namespace

const SiftKernels& sift_kernels() { return instance<Sift>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#include <algorithm>

#include "backend/common/sift.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/divider.h"
#include "backend/sift.hpp"

namespace tercet::impl::opencl {

extern const char* const kSiftDetectSource;
extern const char* const kSiftDescribeSource;

namespace {

// Only the first kernel of this program reads pixels.
Program detect_program(DType pixel = DType::uint8) {
  return {kSiftDetectSource, define_element(pixel)};
}

Program describe_program() { return {kSiftDescribeSource, "", 64}; }

struct Sift final : SiftKernels {
  void prepare(Launch& launch, const View& image, const View& gray,
               const SiftInput& input) const override {
    run(launch, detect_program(image.dtype), "prepare_gray",
        Items{std::int64_t{input.height} * input.width}, image, gray, input,
        divider_of(input.width));
  }

  void find_extrema(Launch& launch, const PyramidView& pyramid,
                    const ListView& sites) const override {
    const SiftPyramid& layout = pyramid.layout;
    for (int index = layout.first_octave; index < layout.end_octave; ++index) {
      run(launch, detect_program(), "search_tiles",
          Groups{search_tile_count(layout.octaves[index])}, pyramid.levels, layout.octaves[index],
          index, layout.criteria, sites.records, sites.count, sites.capacity());
    }
  }

  void refine(Launch& launch, const PyramidView& pyramid, const ListView& sites, const View& claims,
              const ListView& keypoints) const override {
    run(launch, detect_program(), "refine_sites", Items{sites.capacity()}, pyramid.levels,
        pyramid.layout, pyramid.mask, sites.records, sites.count, sites.capacity(), claims,
        keypoints.records, keypoints.count, keypoints.capacity());
  }

  void orient(Launch& launch, const PyramidView& pyramid, const ListView& keypoints,
              const ListView& oriented) const override {
    run(launch, describe_program(), "orient_keypoints",
        Groups{std::min<std::int64_t>(keypoints.capacity(), kEnoughGroups)}, pyramid.levels,
        pyramid.layout, keypoints.records, keypoints.count, keypoints.capacity(), oriented.records,
        oriented.count, oriented.capacity());
  }

  void sort(Launch& launch, const View& keypoints) const override {
    const std::int64_t count = keypoints.shape[0];
    for_each_merge(launch, keypoints, [&](const View& from, const View& to, std::int64_t length) {
      run(launch, describe_program(), "merge_runs", Items{count}, from, to, count, length);
    });
  }

  void describe(Launch& launch, const PyramidView& pyramid, const View& keypoints, SiftStyle style,
                const View& descriptors) const override {
    const std::int64_t count = keypoints.shape[0];
    run(launch, describe_program(), "describe_keypoints", Groups{count}, pyramid.levels,
        pyramid.layout, keypoints, count, style, descriptors);
  }

  void locate(Launch& launch, const View& keypoints, int upscale,
              const GeometryViews& geometry) const override {
    const std::int64_t count = keypoints.shape[0];
    run(launch, describe_program(), "locate_keypoints", Items{count}, keypoints, count, upscale,
        geometry.xy, geometry.scale, geometry.angle, geometry.response);
  }
};

}  // namespace

const SiftKernels& sift_kernels() { return instance<Sift>(); }

}  // namespace tercet::impl::opencl

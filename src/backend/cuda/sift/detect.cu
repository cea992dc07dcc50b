// From pixels to keypoints. The search reads each level once: a block climbs through the layers of
// its tile, and keeps the latest differences in shared memory.
#include "backend/cuda/element.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/sift/stages.cuh"
#include "backend/portable/divider.h"
#include "backend/portable/sift_detect.h"
#include "backend/portable/sift_plan.h"

namespace tercet::impl::cuda {
namespace {

// A thread takes one pixel of the input, and writes the one or four that it becomes.
template <class T>
__global__ void __launch_bounds__(kThreads)
    prepare_gray(const T* __restrict__ image, float* __restrict__ gray, SiftInput input,
                 Divider by_width) {
  const std::int64_t pixels = input.height * input.width;
  const auto read = [&](int y, int x) {
    const T* red =
        image + clamped(y, 0, input.height - 1) * input.width + clamped(x, 0, input.width - 1);
    return input.is_color ? sift_gray(red[0], red[pixels], red[2 * pixels], input.range)
                          : red[0] / input.range;
  };
  for (std::int64_t pixel = thread_number(); pixel < pixels; pixel += thread_total()) {
    const int y = quotient_of(pixel, by_width), x = pixel - y * input.width;
    if (!input.upscale) {
      gray[pixel] = read(y, x);
      continue;
    }
    float left[3], right[3];
#pragma unroll
    for (int row = 0; row < 3; ++row) {
      const float centre = read(y + row - 1, x);
      left[row] = sift_blend(centre, read(y + row - 1, x - 1));
      right[row] = sift_blend(centre, read(y + row - 1, x + 1));
    }
    auto* upper = reinterpret_cast<Pack<float, 2>*>(gray) + (2 * y * input.width + x);
    upper[0] = {{sift_blend(left[1], left[0]), sift_blend(right[1], right[0])}};
    upper[input.width] = {{sift_blend(left[1], left[2]), sift_blend(right[1], right[2])}};
  }
}

__global__ void __launch_bounds__(kThreads)
    search_tiles(const float* levels, SiftOctave octave, int octave_index, SiftCriteria criteria,
                 List<SiftSite> sites) {
  constexpr int kTileSize = kSearchRows * kSearchColumns, kEach = kTileSize / kThreads;
  // Three layers are tested while the fourth is written, so one barrier a layer is enough.
  __shared__ float differences[4][kTileSize];
  wait_for_earlier_kernels();
  const float threshold = sift_site_threshold(criteria.min_contrast);
  const int across = search_tiles_across(octave);
  const int column = threadIdx.x % kSearchColumns, first_row = threadIdx.x / kSearchColumns * kEach;

  for (int tile = blockIdx.x; tile < search_tile_count(octave); tile += gridDim.x) {
    const int x = kSiftBorder - 1 + tile % across * (kSearchColumns - 2) + column;
    const int top = kSiftBorder - 1 + tile / across * (kSearchRows - 2) + first_row;
    const auto read = [&](int level, float(&values)[kEach]) {
      const float* from = levels + sift_level_offset(octave, level) + least(x, octave.width - 1);
#pragma unroll
      for (int i = 0; i < kEach; ++i)
        values[i] = from[least(top + i, octave.height - 1) * octave.width];
    };
    const bool is_searched =
        column > 0 && column < kSearchColumns - 1 && x < octave.width - kSiftBorder;

    float lower[kEach], upper[kEach];
    read(0, lower);
    read(1, upper);
    for (int newest = 0; newest < criteria.layers + 2; ++newest) {
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        differences[newest % 4][(first_row + i) * kSearchColumns + column] = upper[i] - lower[i];
        lower[i] = upper[i];
      }
      if (newest <= criteria.layers) read(newest + 2, upper);
      __syncthreads();
      if (newest < 2 || !is_searched) continue;
      for (int i = 0; i < kEach; ++i) {
        const int row = first_row + i, at = row * kSearchColumns + column;
        if (row > 0 && row < kSearchRows - 1 && top + i < octave.height - kSiftBorder &&
            is_tile_extremum(&differences[(newest - 2) % 4][at], &differences[(newest - 1) % 4][at],
                             &differences[newest % 4][at], threshold)) {
          sites.append({octave_index, newest - 1, top + i, x});
        }
      }
    }
    __syncthreads();
  }
}

// Few threads have work, so small blocks spread them over the device.
constexpr int kRefineThreads = 64;

__global__ void __launch_bounds__(kRefineThreads)
    refine_sites(const float* levels, const __grid_constant__ SiftPyramid layout,
                 const std::uint8_t* mask, List<SiftSite> sites, unsigned* claims,
                 List<SiftKeypoint> keypoints) {
  wait_for_earlier_kernels();
  for (std::int64_t index = thread_number(); index < sites.stored(); index += thread_total()) {
    SiftSite site = sites.records[index];
    const SiftOctave octave = layout.octaves[site.octave];
    SiftKeypoint keypoint;
    if (!sift_refine(levels, octave, layout.criteria, &site, &keypoint) ||
        !sift_is_in_core(site, octave, layout.core) ||
        !sift_passes_mask(keypoint, layout.upscale, mask, layout.mask_width)) {
      continue;
    }
    const std::int64_t pixel = sift_site_offset(octave, site);
    const unsigned bit = 1U << (pixel % 32);
    if ((atomicOr(claims + pixel / 32, bit) & bit) == 0) keypoints.append(keypoint);
  }
}

}  // namespace

void Sift::prepare(Launch& launch, const View& image, const View& gray,
                   const SiftInput& input) const {
  visit_sift_pixel(image.dtype, [&]<class T>() {
    run(launch, grid_for(input.height * input.width), prepare_gray<T>, image.data<T>(),
        gray.data<float>(), input, divider_of(input.width));
  });
}

void Sift::find_extrema(Launch& launch, const PyramidView& pyramid, const ListView& sites) const {
  const SiftPyramid& layout = pyramid.layout;
  for (int index = layout.first_octave; index < layout.end_octave; ++index) {
    run_overlapped(launch, {search_tile_count(layout.octaves[index])}, search_tiles,
                   pyramid.levels.data<float>(), layout.octaves[index], index, layout.criteria,
                   List<SiftSite>(sites));
  }
}

void Sift::refine(Launch& launch, const PyramidView& pyramid, const ListView& sites,
                  const View& claims, const ListView& keypoints) const {
  const std::int64_t blocks = std::min(divide_up(sites.capacity(), kRefineThreads), kEnoughBlocks);
  run_overlapped(launch, {blocks, kRefineThreads}, refine_sites, pyramid.levels.data<float>(),
                 pyramid.layout, pyramid.mask.data<std::uint8_t>(), List<SiftSite>(sites),
                 claims.data<unsigned>(), List<SiftKeypoint>(keypoints));
}

const SiftKernels& sift_kernels() { return instance<Sift>(); }

}  // namespace tercet::impl::cuda

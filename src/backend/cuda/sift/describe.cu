// From keypoints to features. A warp takes one keypoint, and adds its votes to integer histograms
// in shared memory.
#include "backend/common/sift.hpp"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/sift/stages.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kWarpsInBlock = 2;
constexpr int kTeamThreads = kWarpsInBlock * kWarp;

__device__ int sum_of_copies(const int* copies) {
  int sum = 0;
#pragma unroll
  for (int i = 0; i < kHistogramCopies; ++i)
    sum += copies[(i + threadIdx.x / 4) % kHistogramCopies];
  return sum;
}

// Holds a kernel to 64 registers, so that 32 warps share a multiprocessor.
constexpr int kResidentBlocks = 32 / kWarpsInBlock;

__global__ void __launch_bounds__(kTeamThreads, kResidentBlocks)
    orient_keypoints(const float* levels, const __grid_constant__ SiftPyramid layout,
                     List<SiftKeypoint> keypoints, List<SiftKeypoint> oriented) {
  wait_for_earlier_kernels();
  struct Histogram {
    int copies[kSiftAngleSlots * kHistogramCopies];
    int slots[kSiftAngleSlots];
    float smoothed[kSiftAngleBins];
  };
  __shared__ Histogram histograms[kWarpsInBlock];
  Histogram& histogram = histograms[threadIdx.x / kWarp];
  const int lane = threadIdx.x % kWarp;
  int* copy = histogram.copies + lane % kHistogramCopies;

  for (std::int64_t index = thread_number() / kWarp; index < keypoints.stored();
       index += thread_total() / kWarp) {
    for (int i = lane; i < kSiftAngleSlots * kHistogramCopies; i += kWarp) histogram.copies[i] = 0;
    __syncwarp();
    SiftKeypoint keypoint = keypoints.records[index];
    const SiftPatch patch = sift_angle_patch(levels, layout.octaves[keypoint.octave], keypoint);
    const float falloff = sift_angle_falloff(keypoint);
    for (PatchWalk at = patch_walk(patch, lane, kWarp); is_before_end(patch, at.y);
         at = walk_on(at, patch)) {
      const SiftAngleVote vote = sift_angle_vote(patch, falloff, at.y, at.x);
      atomicAdd(copy + vote.bin * kHistogramCopies, vote.first);
      atomicAdd(copy + (vote.bin + 1) * kHistogramCopies, vote.second);
    }
    __syncwarp();
    for (int slot = lane; slot < kSiftAngleSlots; slot += kWarp) {
      histogram.slots[slot] = sum_of_copies(histogram.copies + slot * kHistogramCopies);
    }
    __syncwarp();
    for (int bin = lane; bin < kSiftAngleBins; bin += kWarp) {
      histogram.smoothed[bin] = sift_smoothed_bin(histogram.slots, bin);
    }
    __syncwarp();
    for (int bin = lane; bin < kSiftAngleBins; bin += kWarp) {
      keypoint.angle = sift_peak_angle(histogram.smoothed, bin);
      if (keypoint.angle >= 0) oriented.append(keypoint);
    }
  }
}

__global__ void __launch_bounds__(kTeamThreads)
    merge_runs(const SiftKeypoint* source, SiftKeypoint* __restrict__ target, std::int64_t count,
               std::int64_t run) {
  wait_for_earlier_kernels();
  for (std::int64_t index = thread_number(); index < count; index += thread_total()) {
    target[merged_place(source, count, index, run)] = source[index];
  }
}

constexpr int kElementsInLane = kSiftDescriptorSize / kWarp;

__device__ std::uint64_t warp_sum_of_squares(const int (&elements)[kElementsInLane],
                                             bool of_roots) {
  std::uint64_t sum = 0;
  for (const int element : elements) sum += sift_square(element, of_roots);
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(~0U, sum, distance);
  }
  return sum;
}

__global__ void __launch_bounds__(kTeamThreads)
    describe_keypoints(const float* levels, const __grid_constant__ SiftPyramid layout,
                       const SiftKeypoint* keypoints, std::int64_t count, SiftStyle style,
                       std::uint8_t* __restrict__ descriptors) {
  __shared__ int histograms[kWarpsInBlock][kSiftDescriptorSize * kHistogramCopies];
  wait_for_earlier_kernels();
  int* histogram = histograms[threadIdx.x / kWarp];
  const int lane = threadIdx.x % kWarp;

  for (std::int64_t index = thread_number() / kWarp; index < count;
       index += thread_total() / kWarp) {
    for (int i = lane; i < kSiftDescriptorSize * kHistogramCopies; i += kWarp) histogram[i] = 0;
    __syncwarp();
    const SiftKeypoint keypoint = keypoints[index];
    const SiftFrame frame = sift_frame(levels, layout.octaves[keypoint.octave], keypoint, style);
    for (FrameWalk at = frame_walk(frame, lane); is_before_end(frame.patch, at.y);
         at = walk_ahead(at, frame.patch, kWarp)) {
      SiftVote vote;
      if (!sift_vote(frame, at.y, at.x, &vote)) continue;
#pragma unroll
      for (int part = 0; part < 8; ++part) {
        const int element = sift_vote_element(vote, part);
        if (element < 0) continue;
        atomicAdd(histogram + element * kHistogramCopies + lane % kHistogramCopies,
                  sift_vote_part(vote, part));
      }
    }
    __syncwarp();

    int elements[kElementsInLane];
#pragma unroll
    for (int i = 0; i < kElementsInLane; ++i) {
      elements[i] = sum_of_copies(histogram + (i * kWarp + lane) * kHistogramCopies);
    }
    const int clip = sift_clip_level(warp_sum_of_squares(elements, false));
    for (int& element : elements) element = least(element, clip);
    const float scale = sift_byte_scale(warp_sum_of_squares(elements, style.is_root));
#pragma unroll
    for (int i = 0; i < kElementsInLane; ++i) {
      descriptors[index * kSiftDescriptorSize + i * kWarp + lane] =
          sift_byte(elements[i], scale, style.is_root);
    }
    __syncwarp();
  }
}

__global__ void __launch_bounds__(kThreads)
    locate_keypoints(const SiftKeypoint* keypoints, std::int64_t count, int upscale, float* xy,
                     float* scale, float* angle, float* response) {
  wait_for_earlier_kernels();
  for (std::int64_t index = thread_number(); index < count; index += thread_total()) {
    sift_write_geometry(keypoints[index], upscale, index, xy, scale, angle, response);
  }
}

}  // namespace

void Sift::orient(Launch& launch, const PyramidView& pyramid, const ListView& keypoints,
                  const ListView& oriented) const {
  const std::int64_t blocks =
      std::min(divide_up(keypoints.capacity(), kWarpsInBlock), kEnoughBlocks);
  run_overlapped(launch, {blocks, kTeamThreads}, orient_keypoints, pyramid.levels.data<float>(),
                 pyramid.layout, List<SiftKeypoint>(keypoints), List<SiftKeypoint>(oriented));
}

void Sift::sort(Launch& launch, const View& keypoints) const {
  const std::int64_t count = keypoints.shape[0];
  for_each_merge(launch, keypoints, [&](const View& from, const View& to, std::int64_t length) {
    run_overlapped(launch, {divide_up(count, kTeamThreads), kTeamThreads}, merge_runs,
                   from.data<SiftKeypoint>(), to.data<SiftKeypoint>(), count, length);
  });
}

void Sift::describe(Launch& launch, const PyramidView& pyramid, const View& keypoints,
                    SiftStyle style, const View& descriptors) const {
  const std::int64_t count = keypoints.shape[0];
  run_overlapped(launch, {divide_up(count, kWarpsInBlock), kTeamThreads}, describe_keypoints,
                 pyramid.levels.data<float>(), pyramid.layout, keypoints.data<SiftKeypoint>(),
                 count, style, descriptors.data<std::uint8_t>());
}

void Sift::locate(Launch& launch, const View& keypoints, int upscale,
                  const GeometryViews& geometry) const {
  const std::int64_t count = keypoints.shape[0];
  run_overlapped(launch, grid_for(count), locate_keypoints, keypoints.data<SiftKeypoint>(), count,
                 upscale, geometry.xy.data<float>(), geometry.scale.data<float>(),
                 geometry.angle.data<float>(), geometry.response.data<float>());
}

}  // namespace tercet::impl::cuda

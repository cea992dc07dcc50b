// Threads run across the channels of a bin, which lie side by side and share their loop. The
// results turn in shared memory, so that they are written along the bins. For planar features, see
// backend/portable/roi_planar_group.h.
#include "backend/common/roi.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/roi_backward.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_plan.h"
#include "backend/portable/roi_planar_group.h"
#include "backend/roi.hpp"

namespace tercet::impl::cuda {
namespace {

// More threads hide the loads better than more registers do. Up to Turing, four blocks is the most.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
constexpr int kResidentBlocks = 6;
#else
constexpr int kResidentBlocks = 4;
#endif

// Writes one bin of a pack of channels into the tile, whose channels lie `pitch` apart.
template <class T, int pack>
__device__ void pool_bin(const T* __restrict__ channels, const RoiShape& shape, RoiBin bin,
                         int pitch, T* values, int* argmax) {
  const T* image = channels + bin.image_start * shape.channels;
  const auto read = [&](int pixel) {
    return *reinterpret_cast<const Pack<T, pack>*>(image + std::int64_t{pixel} * shape.channels);
  };
  int pixel = bin.first;
  Pack<T, pack> best = bin.area > 0 ? read(pixel) : Pack<T, pack>{};
  int winners[pack];
#pragma unroll
  for (int i = 0; i < pack; ++i) winners[i] = pixel;

  // One flat loop, so that unrolling puts loads from several rows in flight.
  int row_end = pixel + bin.width;
#pragma unroll 2
  for (int visited = 1; visited < bin.area; ++visited) {
    if (++pixel == row_end) {
      row_end += shape.width;
      pixel = row_end - bin.width;
    }
    const Pack<T, pack> value = read(pixel);
#pragma unroll
    for (int i = 0; i < pack; ++i) {
      if (beats(value.lanes[i], best.lanes[i])) {
        best.lanes[i] = value.lanes[i];
        winners[i] = pixel;
      }
    }
  }
#pragma unroll
  for (int i = 0; i < pack; ++i) {
    values[i * pitch] = best.lanes[i];
    argmax[i * pitch] = winners[i];
  }
}

template <class T, class Real, int pack>
__global__ void __launch_bounds__(kThreads, kResidentBlocks)
    pool_boxes(const T* __restrict__ features, const Real* __restrict__ boxes,
               T* __restrict__ values, std::int32_t* __restrict__ argmax, RoiPlan plan,
               Real scale) {
  constexpr int kTileSize = kRoiLanes * pack * kRoiBins;
  __shared__ RoiBin placed[kRoiBins];
  __shared__ T tile_values[kTileSize];
  __shared__ int tile_winners[kTileSize];
  const RoiShape shape = plan.shape;
  const int bin_count = shape.bin_rows * shape.bin_columns;
  const int thread = threadIdx.x, channel = thread % kRoiLanes * pack;

  for (std::int64_t index = blockIdx.x; index < plan.task_count; index += gridDim.x) {
    const RoiTask task = roi_task(plan, index, pack);
    const int bins = least(kRoiBins, bin_count - task.first_bin);
    const int channels = least(kRoiLanes * pack, shape.channels - task.first_channel);
    if (thread < bins)
      placed[thread] = place_bin(shape, plan.by_bin_columns, boxes + 5 * task.box, scale,
                                 task.first_bin + thread);
    __syncthreads();

    for (int bin = thread / kRoiLanes; bin < bins && channel < channels;
         bin += kThreads / kRoiLanes) {
      pool_bin<T, pack>(features + task.first_channel + channel, shape, placed[bin], bins,
                        tile_values + channel * bins + bin, tile_winners + channel * bins + bin);
    }
    __syncthreads();

    const std::int64_t start =
        (task.box * shape.channels + task.first_channel) * bin_count + task.first_bin;
    for (int slot = thread; slot < channels * bins; slot += kThreads) {
      const std::int64_t at = start + roi_output_offset(slot, bins, bin_count);
      values[at] = tile_values[slot];
      argmax[at] = tile_winners[slot];
    }
  }
}

template <class T, class Real>
__global__ void __launch_bounds__(kThreads)
    pool_planes(const T* __restrict__ features, const Real* __restrict__ boxes,
                T* __restrict__ values, std::int32_t* __restrict__ argmax, RoiPlanarPlan plan,
                Real scale) {
  using Group = RoiPlanarGroup<T, Real, kThreads>;
  __shared__ typename Group::Maximum maxima[kThreads];
  for (std::int64_t task = blockIdx.x; task * Group::kTeams < plan.outputs; task += gridDim.x) {
    Group::pool_outputs(features, boxes, values, argmax, plan, scale, task, maxima);
  }
}

template <class T, class Real>
void pool_with(Launch& launch, const View& features, bool is_planar, const View& boxes,
               const View& values, const View& argmax, double spatial_scale) {
  const auto run_with = [&](Grid grid, auto kernel, auto plan) {
    run(launch, grid, kernel, features.data<T>(), boxes.data<Real>(), values.data<T>(),
        argmax.data<std::int32_t>(), plan, static_cast<Real>(spatial_scale));
  };
  const RoiShape shape = roi_shape(features, values);
  if (is_planar) {
    return run_with(grid_for(values.size() * kRoiTeam), pool_planes<T, Real>,
                    plan_planar_roi(shape, boxes.shape[0]));
  }
  constexpr int kPack = sizeof(T) <= 4 ? 4 : 1;
  const bool is_packed = has_packed_rows(features, kPack);
  const RoiPlan plan = plan_roi(shape, boxes.shape[0], is_packed ? kPack : 1);
  run_with({plan.task_count}, is_packed ? pool_boxes<T, Real, kPack> : pool_boxes<T, Real, 1>,
           plan);
}

struct Roi final : RoiKernels {
  void roi_pool(Launch& launch, const View& features, bool is_planar, const View& boxes,
                const View& values, const View& argmax, double spatial_scale) const override {
    if (boxes.dtype == DType::float64) {
      return pool_with<double, double>(launch, features, is_planar, boxes, values, argmax,
                                       spatial_scale);
    }
    visit_dtype<kOrdered>(features.dtype, [&]<class T>() {
      pool_with<T, float>(launch, features, is_planar, boxes, values, argmax, spatial_scale);
    });
  }

  void roi_pool_backward(Launch& launch, const RoiGradients& arrays, double spatial_scale,
                         DType box_dtype) const override {
    scatter_roi_gradients(launch, arrays, {spatial_scale}, box_dtype, true);
  }
};

}  // namespace

const RoiKernels& roi_kernels() { return instance<Roi>(); }

}  // namespace tercet::impl::cuda

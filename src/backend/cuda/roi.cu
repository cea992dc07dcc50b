// Threads run across the channels of a bin, which lie side by side and share their loop. The
// results turn in shared memory, so that they are written along the bins.
#include "backend/common/roi.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_plan.h"

namespace tercet::impl::cuda {
namespace {

template <class T, class Real, int pack>
__global__ void __launch_bounds__(kThreads)
    pool_boxes(const T* __restrict__ features, const Real* __restrict__ boxes,
               T* __restrict__ values, std::int32_t* __restrict__ argmax, RoiPlan plan,
               Real scale) {
  constexpr int kTileSize = kRoiLanes * pack * kRoiBins;
  __shared__ T tile_values[kTileSize];
  __shared__ int tile_winners[kTileSize];
  const RoiShape shape = plan.shape;
  const int bin_count = shape.bin_rows * shape.bin_columns;
  const int lane_channel = threadIdx.x % kRoiLanes * pack;

  for (std::int64_t index = blockIdx.x; index < plan.task_count; index += gridDim.x) {
    const RoiTask task = roi_task(plan, index, pack);
    const Real* box = boxes + 5 * task.box;
    const std::int64_t image = roi_image(box, shape.batch);
    const RoiSpan row_span = roi_span(box[2], box[4], scale, shape.bin_rows);
    const RoiSpan column_span = roi_span(box[1], box[3], scale, shape.bin_columns);
    const int bins = least(kRoiBins, bin_count - task.first_bin);
    const int channels = least(kRoiLanes * pack, shape.channels - task.first_channel);
    const T* pixels = features + image * shape.height * shape.width * shape.channels +
                      task.first_channel + lane_channel;
    const auto read = [&](int pixel) {
      return *reinterpret_cast<const Pack<T, pack>*>(pixels + std::int64_t{pixel} * shape.channels);
    };

    for (int bin = threadIdx.x / kRoiLanes; bin < bins && lane_channel < channels;
         bin += kThreads / kRoiLanes) {
      const int bin_row = quotient_of(task.first_bin + bin, plan.by_bin_columns);
      const Range rows = roi_bin(row_span, bin_row, shape.height);
      const Range columns =
          roi_bin(column_span, task.first_bin + bin - bin_row * shape.bin_columns, shape.width);
      const int width = columns.end - columns.begin;
      const int area = image < 0 ? 0 : (rows.end - rows.begin) * width;

      int pixel = area > 0 ? rows.begin * shape.width + columns.begin : -1;
      Pack<T, pack> best = area > 0 ? read(pixel) : Pack<T, pack>{};
      int winners[pack];
#pragma unroll
      for (int i = 0; i < pack; ++i) winners[i] = pixel;
      // One flat loop, so that unrolling puts loads from several rows in flight.
#pragma unroll 4
      for (int visited = 1, x = 0; visited < area; ++visited) {
        x = x + 1 < width ? x + 1 : 0;
        pixel += x == 0 ? shape.width - width + 1 : 1;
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
        tile_values[(lane_channel + i) * kRoiBins + bin] = best.lanes[i];
        tile_winners[(lane_channel + i) * kRoiBins + bin] = winners[i];
      }
    }
    __syncthreads();

    const std::int64_t start =
        (task.box * shape.channels + task.first_channel) * bin_count + task.first_bin;
    for (int slot = threadIdx.x; slot < channels * kRoiBins; slot += kThreads) {
      if (slot % kRoiBins >= bins) continue;
      const std::int64_t at = start + std::int64_t{slot / kRoiBins} * bin_count + slot % kRoiBins;
      values[at] = tile_values[slot];
      argmax[at] = tile_winners[slot];
    }
    __syncthreads();
  }
}

template <class T, class Real>
void pool_with(Launch& launch, const View& features, const View& boxes, const View& values,
               const View& argmax, double spatial_scale) {
  constexpr int kPack = sizeof(T) <= 4 ? 4 : 1;
  const bool is_packed = has_packed_rows(features, kPack);
  const RoiPlan plan = plan_roi(roi_shape(features, values), boxes.shape[0], is_packed ? kPack : 1);
  run(launch, {plan.task_count}, is_packed ? pool_boxes<T, Real, kPack> : pool_boxes<T, Real, 1>,
      features.data<T>(), boxes.data<Real>(), values.data<T>(), argmax.data<std::int32_t>(), plan,
      static_cast<Real>(spatial_scale));
}

struct Roi final : RoiKernels {
  void roi_pool(Launch& launch, const View& features, const View& boxes, const View& values,
                const View& argmax, double spatial_scale) const override {
    if (boxes.dtype == DType::float64) {
      return pool_with<double, double>(launch, features, boxes, values, argmax, spatial_scale);
    }
    visit_dtype<kOrdered>(features.dtype, [&]<class T>() {
      pool_with<T, float>(launch, features, boxes, values, argmax, spatial_scale);
    });
  }
};

}  // namespace

const RoiKernels& roi_kernels() { return instance<Roi>(); }

}  // namespace tercet::impl::cuda

// The grid's gradient is gathered like the samples. For the image's, the grid is inverted once for
// all channels, by a counting sort; backend/portable/sample_plan.h explains the lists.
#include <cub/device/device_scan.cuh>

#include "backend/common/sample.hpp"
#include "backend/cuda/footprint.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/sample_backward.hpp"

namespace tercet::impl::cuda {
namespace {

constexpr int kChannelGroup = 8;

// Also counts the points in each cell.
template <class T, class Real = RealFor<T>>
__global__ void __launch_bounds__(kTileThreads)
    gather_grid_gradient(const T* __restrict__ grad, const T* __restrict__ images,
                         const Real* __restrict__ grid, Pack<Real, 2>* __restrict__ grad_grid,
                         int* __restrict__ counts, Sampling sampling, TilePlan plan) {
  const std::int64_t pixels = sampling.height * sampling.width;
  for (std::int64_t tile = blockIdx.x; tile < plan.count; tile += gridDim.x) {
    const TilePlace place = tile_place(plan, tile, threadIdx.x);
    if (place.element >= place.end) continue;
    const std::int64_t index = place.image * plan.size + place.element;
    const Point<Real> point(grid[2 * index], grid[2 * index + 1], sampling);
    const int cell = cell_of(grid + 2 * index, point.footprint, sampling);
    if (cell >= 0) atomicAdd(counts + place.image * cells_in_image(sampling) + cell, 1);

    Real by_x = 0, by_y = 0;
#pragma unroll 4
    for (int channel = 0; channel < sampling.channels; ++channel) {
      const std::int64_t plane = place.image * sampling.channels + channel;
      const Real incoming = widen(grad[plane * plan.size + place.element]);
      Real corners[4] = {};
      point.read(images + plane * pixels, sampling.width, corners);
      by_x = fma(incoming, slope_right(corners, point.down), by_x);
      by_y = fma(incoming, slope_down(corners, point.right), by_y);
    }
    grad_grid[index] = {{by_x * point.slope_x, by_y * point.slope_y}};
  }
}

// Each cell's counter comes as the end of its list, and is left as the start.
template <class Real>
__global__ void __launch_bounds__(kThreads)
    fill_lists(const Real* __restrict__ grid, int* __restrict__ counters, int* __restrict__ points,
               Sampling sampling, Divider by_points, std::int64_t total) {
  for (std::int64_t index = thread_number(); index < total; index += thread_total()) {
    const Real* pair = grid + 2 * index;
    const int cell = cell_of(pair, Point<Real>(pair[0], pair[1], sampling).footprint, sampling);
    if (cell < 0) continue;
    const Division point = divide(index, by_points);
    const int slot = atomicSub(counters + point.quotient * cells_in_image(sampling) + cell, 1) - 1;
    points[slot] = static_cast<int>(point.remainder);
  }
}

__global__ void __launch_bounds__(kThreads)
    sort_lists(const int* __restrict__ starts, int* points, std::int64_t cells) {
  for (std::int64_t cell = thread_number(); cell < cells; cell += thread_total()) {
    sort_short_list(points, starts[cell], starts[cell + 1]);
  }
}

template <class T>
struct Gathering {
  const T* grad;
  const RealFor<T>* grid;
  const int* starts;
  const int* points;
  T* grad_images;
  int* crowded;
  int* crowded_count;
  Sampling sampling;
};

template <class T, class Real = RealFor<T>>
__global__ void __launch_bounds__(kTileThreads) gather_pixels(Gathering<T> in, TilePlan plan) {
  const Sampling sampling = in.sampling;
  const std::int64_t point_count = sampling.grid_height * sampling.grid_width;
  for (std::int64_t tile = blockIdx.x; tile < plan.count; tile += gridDim.x) {
    const TilePlace place = tile_place(plan, tile, threadIdx.x);
    if (place.element >= place.end) continue;
    const PixelLists lists = pixel_lists(in.starts + place.image * cells_in_image(sampling),
                                         place.element, sampling.width);
    if (lists.is_crowded) {
      if (place.group == 0) {
        in.crowded[atomicAdd(in.crowded_count, 1)] = place.image * plan.size + place.element;
      }
      continue;
    }

    const std::int64_t plane = place.image * sampling.channels + place.group * kChannelGroup;
    const int channels = sampling.channels - place.group * kChannelGroup;
    const Real* grid = in.grid + place.image * point_count * 2;
    Real sums[kChannelGroup] = {};
    for (int entry = 0; entry < pixel_list_length(lists); ++entry) {
      const int point = in.points[pixel_list_slot(lists, entry)];
      T incoming[kChannelGroup] = {};
#pragma unroll
      for (int i = 0; i < kChannelGroup; ++i) {
        if (i < channels) incoming[i] = in.grad[(plane + i) * point_count + point];
      }
      const Real weight = pixel_weight(grid, point, lists, sampling);
#pragma unroll
      for (int i = 0; i < kChannelGroup; ++i) sums[i] = fma(weight, widen(incoming[i]), sums[i]);
    }
#pragma unroll
    for (int i = 0; i < kChannelGroup; ++i) {
      if (i < channels)
        in.grad_images[(plane + i) * plan.size + place.element] = narrow<T>(sums[i]);
    }
  }
}

// Gives every thread of the block the combined value.
template <class Value, class Combine>
__device__ Value reduce_block(Value value, Combine combine) {
  __shared__ Value of_warps[kThreads / kWarp];
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  }
  __syncthreads();
  if (threadIdx.x % kWarp == 0) of_warps[threadIdx.x / kWarp] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < kThreads / kWarp; ++warp) value = combine(value, of_warps[warp]);
  return value;
}

// A block takes one channel of one pixel.
template <class T, class Real = RealFor<T>>
__global__ void __launch_bounds__(kThreads) gather_crowded_pixels(Gathering<T> in) {
  const Sampling sampling = in.sampling;
  const std::int64_t point_count = sampling.grid_height * sampling.grid_width;
  const int pixels = sampling.height * sampling.width;
  const std::int64_t tasks = std::int64_t{*in.crowded_count} * sampling.channels;
  const auto add = [](auto a, auto b) { return a + b; };
  for (std::int64_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    const int crowded = in.crowded[task / sampling.channels];
    const std::int64_t image = crowded / pixels;
    const std::int64_t plane = image * sampling.channels + task % sampling.channels;
    const PixelLists lists =
        pixel_lists(in.starts + image * cells_in_image(sampling), crowded % pixels, sampling.width);
    const auto for_each_term = [&](auto body) {
#pragma unroll 4
      for (int entry = threadIdx.x; entry < pixel_list_length(lists); entry += kThreads) {
        const int point = in.points[pixel_list_slot(lists, entry)];
        body(pixel_weight(in.grid + image * point_count * 2, point, lists, sampling) *
             widen(in.grad[plane * point_count + point]));
      }
    };

    // Infinities and NaNs add up alike in any order, and outweigh all else.
    Real greatest_term = 0, result = 0;
    for_each_term([&](Real term) {
      greatest_term = fmax(greatest_term, fabs(term));
      result += is_finite(term) ? 0 : term;
    });
    result = reduce_block(result, add);
    if (result == 0) {
      const int exponent =
          fixed_exponent(reduce_block(greatest_term, [](Real a, Real b) { return fmax(a, b); }));
      FixedSum sum{};
      for_each_term([&](Real term) { sum = fixed_add(sum, term, exponent); });
      fixed_value({reduce_block(sum.high, add), reduce_block(sum.low, add)}, exponent, &result);
    }
    if (threadIdx.x == 0) in.grad_images[plane * pixels + crowded % pixels] = narrow<T>(result);
  }
}

void accumulate(Launch& launch, const View& counts) {
  const StreamQueue& queue = queue_of(launch);
  const DeviceScope scope(queue.device());
  int* values = counts.data<int>();
  const auto size = static_cast<int>(counts.size());
  std::size_t bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, bytes, values, size, queue.stream()));
  const View room = launch.scratch({static_cast<std::int64_t>(bytes)}, DType::uint8);
  check(cub::DeviceScan::InclusiveSum(room.data<void>(), bytes, values, size, queue.stream()));
}

template <class T, class Real = RealFor<T>>
void run_slab(Launch& launch, const BackwardSlab& slab, const Sampling& sampling) {
  int* starts = slab.starts.data<int>();
  int* points = slab.points.data<int>();
  const Real* grid = slab.grid.data<Real>();

  const TilePlan by_point = plan_tiles(slab.batch, 1, sampling.grid_height, sampling.grid_width, 1);
  run(launch, {by_point.count, kTileThreads}, gather_grid_gradient<T>, slab.grad.data<T>(),
      slab.images.data<T>(), grid, slab.grad_grid.data<Pack<Real, 2>>(), starts, sampling,
      by_point);

  accumulate(launch, slab.starts);
  const std::int64_t total = slab.batch * by_point.size, cells = slab.starts.size() - 1;
  run(launch, grid_for(total), fill_lists<Real>, grid, starts, points, sampling,
      divider_of(by_point.size), total);
  run(launch, grid_for(cells), sort_lists, starts, points, cells);

  const Gathering<T> gathering{.grad = slab.grad.data<T>(),
                               .grid = grid,
                               .starts = starts,
                               .points = points,
                               .grad_images = slab.grad_images.data<T>(),
                               .crowded = slab.crowded.data<int>(),
                               .crowded_count = slab.crowded_count.data<int>(),
                               .sampling = sampling};
  const TilePlan by_pixel = plan_tiles(slab.batch, divide_up(sampling.channels, kChannelGroup),
                                       sampling.height, sampling.width, 1);
  run(launch, {by_pixel.count, kTileThreads}, gather_pixels<T>, gathering, by_pixel);
  run(launch, {std::min(slab.crowded.size() * sampling.channels, kEnoughBlocks / 4)},
      gather_crowded_pixels<T>, gathering);
}

struct SampleBackward final : SampleBackwardKernels {
  void grid_sample_backward(Launch& launch, const View& grad, const View& images, const View& grid,
                            const View& grad_images, const View& grad_grid,
                            const Sampling& sampling) const override {
    for_each_slab(launch, grad, images, grid, grad_images, grad_grid, sampling,
                  [&](const BackwardSlab& slab) {
                    visit_dtype<kReal>(images.dtype,
                                       [&]<class T>() { run_slab<T>(launch, slab, sampling); });
                  });
  }
};

}  // namespace

const SampleBackwardKernels& sample_backward_kernels() { return instance<SampleBackward>(); }

}  // namespace tercet::impl::cuda

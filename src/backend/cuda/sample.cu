// A thread places a grid point and samples a group of channels there, several at a time. Where
// channels are few it takes several points, and fetches each one's coordinates a turn ahead.
#include "backend/cuda/footprint.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/sample.hpp"

namespace tercet::impl::cuda {
namespace {

// Left to itself, the compiler spends registers that are better spent on more threads.
template <class T, int in_flight, class Real = RealFor<T>>
__global__ void __launch_bounds__(kTileThreads, sizeof(Real) == 4 ? 4 : 2)
    sample_points(const T* __restrict__ images, const Real* __restrict__ grid,
                  T* __restrict__ samples, Sampling sampling, TilePlan plan) {
  const int pixels = sampling.height * sampling.width;
  for (std::int64_t tile = blockIdx.x; tile < plan.count; tile += gridDim.x) {
    const TilePlace place = tile_place(plan, tile, threadIdx.x);
    if (place.element >= place.end) continue;
    const std::int64_t plane = place.image * sampling.channels + place.group * kSamplesPerThread;
    const int channels =
        least(kSamplesPerThread, sampling.channels - place.group * kSamplesPerThread);
    const Real* pair = grid + 2 * (place.image * plan.size + place.element);
    Real x = pair[0], y = pair[1];
#pragma unroll 1
    for (int element = place.element; element < place.end; element += kTileSide) {
      const Point<Real> point(x, y, sampling);
      pair += 2 * kTileSide;
      if (element + kTileSide < place.end) x = pair[0], y = pair[1];

      const T* from = images + plane * pixels;
      T* to = samples + plane * plan.size + element;
      Real corners[in_flight][4] = {};
#pragma unroll 1
      for (int channel = 0; channel < channels; channel += in_flight) {
#pragma unroll
        for (int i = 0; i < in_flight; ++i, from += pixels)
          point.read(from, sampling.width, corners[i]);
#pragma unroll
        for (int i = 0; i < in_flight; ++i, to += plan.size) {
          *to = narrow<T>(interpolate(corners[i], point.right, point.down));
        }
      }
    }
  }
}

// A thread writes this many points of one column, which share their x.
constexpr int kAffineRows = 8;

template <class Real>
__global__ void __launch_bounds__(kThreads)
    fill_affine_grid(const Real* __restrict__ theta, Pack<Real, 2>* __restrict__ grid, int height,
                     Divider by_width, Divider by_bands, std::int64_t threads, bool align_corners) {
  const auto width = static_cast<int>(by_width.divisor);
  for (std::int64_t thread = thread_number(); thread < threads; thread += thread_total()) {
    const Division column = divide(thread, by_width);
    const Division band = divide(column.quotient, by_bands);
    const Real* matrix = theta + 6 * band.quotient;
    const Real x = grid_coordinate(static_cast<Real>(column.remainder), width, align_corners);
    const int top = static_cast<int>(band.remainder) * kAffineRows;
    for (int row = top; row < least(top + kAffineRows, height); ++row) {
      const Real y = grid_coordinate(static_cast<Real>(row), height, align_corners);
      grid[(band.quotient * height + row) * width + column.remainder] = {
          {fma(matrix[0], x, fma(matrix[1], y, matrix[2])),
           fma(matrix[3], x, fma(matrix[4], y, matrix[5]))}};
    }
  }
}

struct Sample final : SampleKernels {
  void grid_sample(Launch& launch, const View& images, const View& grid, const View& samples,
                   const Sampling& sampling) const override {
    const TilePlan plan = plan_samples(images.shape[0], sampling);
    const int in_flight = channels_in_flight(sampling.channels);
    visit_pixel(images.dtype, [&]<class T>() {
      const auto kernel = in_flight == 4   ? sample_points<T, 4>
                          : in_flight == 3 ? sample_points<T, 3>
                                           : sample_points<T, 1>;
      run(launch, {plan.count, kTileThreads}, kernel, images.data<T>(), grid.data<RealFor<T>>(),
          samples.data<T>(), sampling, plan);
    });
  }

  void affine_grid(Launch& launch, const View& theta, const View& grid,
                   bool align_corners) const override {
    const std::int64_t bands = divide_up(grid.shape[1], kAffineRows);
    const std::int64_t threads = grid.shape[0] * bands * grid.shape[2];
    visit_dtype<kReal>(grid.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      run(launch, grid_for(threads), fill_affine_grid<Real>, theta.data<Real>(),
          grid.data<Pack<Real, 2>>(), static_cast<int>(grid.shape[1]), divider_of(grid.shape[2]),
          divider_of(bands), threads, align_corners);
    });
  }
};

}  // namespace

const SampleKernels& sample_kernels() { return instance<Sample>(); }

}  // namespace tercet::impl::cuda

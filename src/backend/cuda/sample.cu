// A thread places one grid point and samples a group of channels there, several at a time.
#include "backend/cuda/footprint.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kChannelGroup = 16;
constexpr int kChannelsInFlight = 4;

template <class T, class Real = RealFor<T>>
__global__ void __launch_bounds__(kTileThreads)
    sample_points(const T* __restrict__ images, const Real* __restrict__ grid,
                  T* __restrict__ samples, Sampling sampling, TilePlan plan) {
  const std::int64_t pixels = sampling.height * sampling.width;
  for (std::int64_t tile = blockIdx.x; tile < plan.count; tile += gridDim.x) {
    const TilePlace place = tile_place(plan, tile, threadIdx.x);
    if (place.element < 0) continue;
    const Point<Real> point(grid + 2 * (place.image * plan.size + place.element), sampling);
    const std::int64_t plane = place.image * sampling.channels + place.group * kChannelGroup;
    const T* from = images + plane * pixels;
    T* to = samples + plane * plan.size + place.element;
    int left = least(kChannelGroup, sampling.channels - place.group * kChannelGroup);
    for (; left > 0; left -= kChannelsInFlight) {
      Real corners[kChannelsInFlight][4];
#pragma unroll
      for (int i = 0; i < kChannelsInFlight; ++i, from += pixels) {
        if (i < left) point.read(from, sampling.width, corners[i]);
      }
#pragma unroll
      for (int i = 0; i < kChannelsInFlight; ++i, to += plan.size) {
        if (i < left) *to = narrow<T>(interpolate(corners[i], point.right, point.down));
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
    const TilePlan plan = plan_tiles(images.shape[0], divide_up(sampling.channels, kChannelGroup),
                                     sampling.grid_height, sampling.grid_width);
    visit_pixel(images.dtype, [&]<class T>() {
      run(launch, {plan.count, kTileThreads}, sample_points<T>, images.data<T>(),
          grid.data<RealFor<T>>(), samples.data<T>(), sampling, plan);
    });
  }

  void grid_sample_backward(Launch& launch, const View& grad, const View& images, const View& grid,
                            const View& grad_images, const View& grad_grid,
                            const Sampling& sampling) const override {
    sample_gradients(launch, grad, images, grid, grad_images, grad_grid, sampling);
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

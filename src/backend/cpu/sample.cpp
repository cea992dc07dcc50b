// A task is a tile of grid points. They are placed once, and then each channel gathers from them.
#define HWY_TARGET_INCLUDE "backend/cpu/sample.cpp"
#include <hwy/foreach_target.h>

#include <vector>

#include "backend/cpu/footprint-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/sample.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void sample_images(const View& images, const View& grid, const View& samples,
                   const Sampling& sampling) {
  using Real = RealFor<T>;
  const GridTiles tiles(sampling);
  const std::int64_t pixels = std::int64_t{sampling.height} * sampling.width;
  const std::int64_t tasks = images.shape[0] * tiles.count();
  parallel_for(tasks, (4 * samples.bytes() + grid.bytes()) / tasks, [&](auto begin, auto end) {
    TileFootprints<Real> tile;
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t image = task / tiles.count();
      const T* from = images.data<T>() + image * sampling.channels * pixels;
      T* to = samples.data<T>() + image * sampling.channels * tiles.points();
      const auto prefetch = [&](const Footprint<Real>& footprint, int planes_ahead) {
        footprint.prefetch(from + planes_ahead * pixels);
        __builtin_prefetch(to + planes_ahead * tiles.points() + footprint.first);
      };
      const auto footprints =
          tile.place(grid.data<Real>() + image * tiles.points() * 2, tiles, task % tiles.count(),
                     sampling, [&](const auto& placed) { prefetch(placed, 0); });
      for (int left = sampling.channels; left > 0; --left, from += pixels, to += tiles.points()) {
        for (const Footprint<Real>& footprint : footprints) {
          if (left > 1) prefetch(footprint, 1);
          const Corners<Real> corners = footprint.read(from, sampling);
          const Corners<Real> weights = footprint.weights();
          Vector<Real> sum = corners[0] * weights[0];
          for (int corner = 1; corner < 4; ++corner) {
            sum = fused(corners[corner], weights[corner], sum);
          }
          store_real(sum, to + footprint.first, footprint.count);
        }
      }
    }
  });
}

// Lanes alternate between x and y, so a row is one multiply-add of the columns' coordinates.
template <class Real>
void fill_affine_grid(const View& theta, const View& grid, bool align_corners) {
  const std::int64_t height = grid.shape[1];
  const auto width = static_cast<int>(grid.shape[2]);
  std::vector<Real> columns(2 * static_cast<std::size_t>(width));
  for (int i = 0; i < 2 * width; ++i) {
    columns[i] = grid_coordinate(static_cast<Real>(i >> 1), width, align_corners);
  }
  parallel_for(grid.shape[0] * height, width * 2 * sizeof(Real), [&](auto begin, auto end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const Real* matrix = theta.data<Real>() + row / height * 6;
      const auto column = [matrix](int at) {
        return hn::OddEven(splat(matrix[3 + at]), splat(matrix[at]));
      };
      const Real y =
          grid_coordinate(static_cast<Real>(row % height), static_cast<int>(height), align_corners);
      const Vector<Real> slope = column(0), start = fused(column(1), splat(y), column(2));
      Real* to = grid.data<Real>() + row * width * 2;
      for_each_vector<kLanes<Real>>(0, 2 * width, [&](int at, int count) {
        store_real(fused(slope, load_real(&columns[at], count), start), to + at, count);
      });
    }
  });
}

struct Sample final : SampleKernels {
  void grid_sample(Launch& /*launch*/, const View& images, const View& grid, const View& samples,
                   const Sampling& sampling) const override {
    visit_pixel(images.dtype,
                [&]<class T>() { sample_images<T>(images, grid, samples, sampling); });
  }

  void affine_grid(Launch& /*launch*/, const View& theta, const View& grid,
                   bool align_corners) const override {
    visit_dtype<kReal>(
        grid.dtype, [&]<class T>() { fill_affine_grid<RealFor<T>>(theta, grid, align_corners); });
  }
};

}  // namespace

const SampleKernels& sample_kernels() { return instance<Sample>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

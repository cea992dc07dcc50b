// Unless a gather serves, a task scatters into a band of one image, or into a few small images. It
// clears rows just before the first windows that reach them, so that they are still in the cache.
#define HWY_TARGET_INCLUDE "backend/cpu/unpool.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "backend/cpu/unpool_gather-inl.hpp"
#include "backend/cpu/unpool_route-inl.hpp"
#include "backend/unpool.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

struct RowBand {
  std::int64_t image;
  int begin, end;
};

struct RowBands {
  RowBands(const View& images, std::int64_t wanted_height)
      : rows(static_cast<int>(images.shape[1])),
        height(static_cast<int>(std::clamp<std::int64_t>(wanted_height, 1, rows))),
        by_bands(divider_of(divide_up(rows, height))),
        count(images.shape[0] * by_bands.divisor) {}

  RowBand operator[](std::int64_t task) const {
    const Division split = divide(task, by_bands);
    const int begin = static_cast<int>(split.remainder) * height;
    return {split.quotient, begin, begin + std::min(height, rows - begin)};
  }

  int rows, height;
  Divider by_bands;
  std::int64_t count;
};

// The height of bands that give each thread so many tasks.
std::int64_t height_for(const View& images, std::int64_t tasks) {
  return divide_up(images.shape[1], divide_up(tasks * thread_count(), images.shape[0]));
}

// The gradients and sums of one thread, which are its own copies if they are narrower than float.
template <class T>
class Widened {
 public:
  using Real = RealFor<T>;
  static constexpr bool kIsNarrow = !std::is_same_v<T, Real>;

  Widened(int terms, int sums) : terms_(kIsNarrow ? terms : 0), sums_(kIsNarrow ? sums : 0) {}

  const Real* terms(const T* grads, int count) {
    if constexpr (kIsNarrow) {
      convert_reals(grads, terms_.data(), count);
      return terms_.data();
    } else {
      return grads;
    }
  }

  Real* sums(T* target) {
    if constexpr (kIsNarrow) {
      return sums_.data();
    } else {
      return target;
    }
  }

  void write(T* target, int count) const {
    if constexpr (kIsNarrow) convert_reals(sums_.data(), target, count);
  }

 private:
  std::vector<Real> terms_, sums_;
};

StretchShape stretch_shape(const View& grads, const View& images, const WindowAxis& rows) {
  constexpr std::int64_t kCachedSums = 4096;
  const std::int64_t count = images.shape[0];
  const std::int64_t fitting =
      std::min(Router::kChunk * count / grads.size(), kCachedSums * count / images.size());
  if (fitting > 0) return {static_cast<int>(std::min(fitting, count)), rows.count};
  const std::int64_t wanted = std::min(Router::kChunk * count * rows.count / grads.size(),
                                       kCachedSums * count * rows.count / images.size());
  return {
      0, is_adaptive(rows) ? 1 : static_cast<int>(std::clamp<std::int64_t>(wanted, 1, rows.count))};
}

template <class T>
void route_images(const Router& router, const View& grads, const View& images, int at_once) {
  const std::int64_t total = images.shape[0];
  const auto windows = static_cast<int>(grads.size() / total);
  const auto elements = static_cast<int>(images.size() / total);
  const auto route_blocks = [&](std::int64_t begin, std::int64_t end) {
    Widened<T> wide(at_once * windows, at_once * elements);
    for (std::int64_t first = begin * at_once; first < end * at_once; first += at_once) {
      const auto count = static_cast<int>(std::min<std::int64_t>(at_once, total - first));
      const int size = count * elements;
      T* target = images.data<T>() + first * elements;
      std::fill_n(wide.sums(target), size, 0);
      router.route({first * windows, count * windows, {}, 0, size, target + size},
                   wide.terms(grads.data<T>() + first * windows, count * windows),
                   wide.sums(target));
      wide.write(target, size);
    }
  };
  parallel_for(divide_up(total, at_once), at_once * (4 * elements + 16 * windows), route_blocks);
}

// Bands are tall, since both of two neighbours check the windows that lie across their border.
RowBands routed_bands(const View& images, const WindowAxis& rows) {
  constexpr std::int64_t kMostWidenedSums = 1 << 16;
  std::int64_t height = height_for(images, images.shape[0] % thread_count() == 0 ? 1 : 2);
  if (size_of(images.dtype) < 4) {
    height = std::min(height, kMostWidenedSums / (images.shape[2] * images.shape[3]));
  }
  return {images, std::max(height, std::int64_t{2} * (rows.size - 1) * rows.dilation)};
}

// The rows that a row of windows spans, with any padding.
Ends spanned_rows(const PoolAxis& plan, int row) {
  const WindowAxis rows = plan.cover.axis;
  if (is_adaptive(rows)) return real_pixels(rows, plan.by_count, row);
  return {tap_position(rows, row, 0), tap_position(rows, row, rows.size - 1)};
}

template <class T>
void route_bands(const Router& router, const View& grads, const View& images, const Tiling& tiling,
                 int at_once) {
  const PoolAxis rows = plan_pool_axis(tiling.rows);
  const auto pitch = static_cast<int>(images.shape[2] * images.shape[3]);
  const auto length = static_cast<int>(grads.shape[2] * grads.shape[3]);
  const RowBands bands = routed_bands(images, tiling.rows);
  const auto route = [&](std::int64_t begin, std::int64_t end) {
    Widened<T> wide(at_once * length, bands.height * pitch);
    for (std::int64_t task = begin; task < end; ++task) {
      const RowBand band = bands[task];
      const int size = (band.end - band.begin) * pitch;
      T* target = images.data<T>() + (band.image * bands.rows + band.begin) * pitch;
      RealFor<T>* sums = wide.sums(target);
      const Ends down = spanning_windows(rows, {band.begin, band.end - 1});
      int cleared = 0;
      for (int row = down.first, taken = 0; row <= down.last; row += taken) {
        taken = std::min(at_once, down.last + 1 - row);
        const int bottom = std::min(spanned_rows(rows, row + taken - 1).last + 1, band.end);
        std::fill(sums + cleared, sums + (bottom - band.begin) * pitch, 0);
        cleared = (bottom - band.begin) * pitch;
        const std::int64_t start = (band.image * tiling.rows.count + row) * length;
        router.route({start, taken * length, spanned_rows(rows, row), band.begin * pitch, size,
                      target + cleared},
                     wide.terms(grads.data<T>() + start, taken * length), sums);
      }
      std::fill(sums + cleared, sums + size, 0);
      wide.write(target, size);
    }
  };
  parallel_for(bands.count, (images.bytes() + 16 * grads.size()) / bands.count, route);
}

// Any index may name any pixel, so each band reads them all. Images are cut only for idle threads.
template <class Word, class Index>
void unpool_bands(const View& values, const View& indices, const View& images) {
  const std::int64_t count = values.size() / images.shape[0];
  const std::uint64_t width = images.shape[2], channels = images.shape[3];
  const RowBands bands(images, height_for(images, 1));
  const auto unpool = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t task = begin; task < end; ++task) {
      const RowBand band = bands[task];
      const std::uint64_t first = band.begin * width, pixels = (band.end - band.begin) * width;
      const std::uint64_t step = channels;
      Word* target = images.data<Word>() + (band.image * bands.rows * width + first) * step;
      const Word* from = values.data<Word>() + band.image * count;
      const Index* places = indices.data<Index>() + band.image * count;
      std::fill_n(target, pixels * step, Word{});
      std::uint64_t channel = 0;
      for (const Index* stop = places + count; places < stop; ++places, ++from) {
        const std::uint64_t place = static_cast<std::uint64_t>(*places) - first;
        if (place < pixels) target[place * step + channel] = *from;
        if (++channel == step) channel = 0;
      }
    }
  };
  parallel_for(bands.count, (images.bytes() + indices.bytes()) / bands.count, unpool);
}

struct Unpool final : UnpoolKernels {
  void max_pool_backward(Launch& /*launch*/, const View& grads, const View& indices,
                         const View& images, const Tiling& tiling) const override {
    visit_dtype<kReal>(grads.dtype, [&]<class T>() {
      if constexpr (!std::is_same_v<T, double>) {
        if (is_gathered(images, tiling)) return gather_channels<T>(grads, indices, images, tiling);
      }
      const StretchShape shape = stretch_shape(grads, images, tiling.rows);
      const Router router(grads, indices, images, tiling, shape);
      if (shape.images > 0) return route_images<T>(router, grads, images, shape.images);
      route_bands<T>(router, grads, images, tiling, shape.rows);
    });
  }

  void max_unpool(Launch& /*launch*/, const View& values, const View& indices,
                  const View& images) const override {
    visit_word(values.dtype, [&]<class Word>() {
      if (indices.dtype == DType::int32)
        return unpool_bands<Word, std::int32_t>(values, indices, images);
      unpool_bands<Word, std::int64_t>(values, indices, images);
    });
  }
};

}  // namespace

const UnpoolKernels& unpool_kernels() { return instance<Unpool>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

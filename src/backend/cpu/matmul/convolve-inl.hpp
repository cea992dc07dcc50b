// A task takes a band of windows, for one group of one image. It copies each channel's band with
// its padding, and deals the pixels out into phases, so that strides become 1. A tap is then one
// offset into the copy, and the whole band is one run of vectors, however short its rows are. The
// run also covers the padding between the rows, whose sums nobody reads.
#if defined(TERCET_CPU_MATMUL_CONVOLVE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_CONVOLVE_INL
#undef TERCET_CPU_MATMUL_CONVOLVE_INL
#else
#define TERCET_CPU_MATMUL_CONVOLVE_INL
#endif

#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/cpu/matmul/runs-inl.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

// Along one axis, phase p holds the pixels start(p), start(p) + stride, and so on. Window w finds
// tap t in phase t % count(), at w + shift(t).
struct Phases {
  WindowAxis axis;

  int count() const { return least(axis.size, axis.stride / std::gcd(axis.stride, axis.dilation)); }
  int start(int phase) const { return phase * axis.dilation % axis.stride - axis.before; }
  int shift(int tap) const { return tap * axis.dilation / axis.stride; }
  int reach() const { return shift(axis.size - 1); }
};

template <class Real>
class Convolution {
 public:
  Convolution(const View& images, const View& weights, const View& bias, const View& result,
              const Tiling& tiling)
      : images_(images),
        result_(result),
        weights_(read_all(weights, weights.size())),
        bias_(read_all(bias, weights.shape[0])),
        tiling_(tiling),
        down_{tiling.rows},
        across_{tiling.columns},
        channels_(weights.shape[1]),
        groups_(images.shape[1] / channels_),
        filters_(weights.shape[0] / groups_),
        image_count_(images.shape[0]),
        pitch_(tiling.columns.count + across_.reach()),
        band_(static_cast<int>(std::clamp<std::int64_t>(
            std::max<std::int64_t>(kBandPixels / pitch_, 2 * down_.reach()), 1,
            tiling.rows.count))) {
    for (int row = 0; row < tiling.rows.size; ++row) {
      for (int column = 0; column < tiling.columns.size; ++column) {
        taps_.push_back(phase_offset(row % down_.count(), column % across_.count()) +
                        down_.shift(row) * pitch_ + across_.shift(column));
      }
    }
  }

  void compute() const {
    const std::int64_t bands = divide_up(tiling_.rows.count, band_);
    const std::int64_t cost = channels_ * filters_ * sums_size() * (std::ssize(taps_) / 2 + 8);
    parallel_for(image_count_ * groups_ * bands, cost, [&](std::int64_t begin, std::int64_t end) {
      const auto copy = zeroed_buffer<Real>(phase_offset(down_.count(), 0) + pitch_ + kStep);
      const auto sums = zeroed_buffer<Real>(filters_ * sums_size());
      for (std::int64_t task = begin; task < end; ++task) {
        const int first = static_cast<int>(task % bands) * band_;
        compute_band(task / bands, {first, least(first + band_, tiling_.rows.count)}, copy.get(),
                     sums.get());
      }
    });
  }

 private:
  static constexpr int kBandPixels = 2048;
  static constexpr int kStep = 4 * kLanes<Real>;

  // Zeros for a view without memory.
  static std::vector<Real> read_all(const View& view, std::int64_t size) {
    constexpr std::int64_t kPiece = 1 << 20;
    std::vector<Real> values(size);
    for (std::int64_t at = 0; view.memory != nullptr && at < size; at += kPiece) {
      Runs<Real>(view).read({at, 1, static_cast<int>(std::min(kPiece, size - at))}, &values[at]);
    }
    return values;
  }

  std::int64_t sums_size() const { return round_up(band_ * pitch_, kStep); }

  std::int64_t phase_offset(std::int64_t row, int column) const {
    return (row * across_.count() + column) * (band_ + down_.reach()) * pitch_;
  }

  // Groups are numbered through all images.
  void compute_band(std::int64_t group, Range rows, Real* copy, Real* sums) const {
    const std::int64_t first_filter = group % groups_ * filters_;
    const std::int64_t length = (rows.end - rows.begin) * pitch_;
    for (std::int64_t filter = 0; filter < filters_; ++filter) {
      std::fill_n(sums + filter * sums_size(), sums_size(), bias_[first_filter + filter]);
    }
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      copy_band((group * channels_ + channel) * plane_size(tiling_), rows, copy);
      for (std::int64_t filter = 0; filter < filters_; ++filter) {
        const std::int64_t kernel = (first_filter + filter) * channels_ + channel;
        add_taps(copy, &weights_[kernel * taps_.size()], length, sums + filter * sums_size());
      }
    }
    const int width = tiling_.columns.count;
    for (std::int64_t filter = 0; filter < filters_; ++filter) {
      const std::int64_t plane = (group * filters_ + filter) * window_count(tiling_);
      for (int row = rows.begin; row < rows.end; ++row) {
        result_.write(sums + filter * sums_size() + (row - rows.begin) * pitch_,
                      {plane + row * width, 1, width});
      }
    }
  }

  // The padding at the sides is never written, and stays zero.
  void copy_band(std::int64_t plane, Range band, Real* copy) const {
    const WindowAxis rows = tiling_.rows, columns = tiling_.columns;
    const int phases_down = down_.count(), phases_across = across_.count();
    const int end = band.end + down_.reach();
    for (int column = 0; column < phases_across; ++column) {
      const int left = across_.start(column);
      const Range real =
          steps_inside(left, columns.stride, static_cast<int>(pitch_), columns.length);
      const int count = real.end - real.begin;
      for (int row = 0; count > 0 && row < phases_down; ++row) {
        const std::int64_t first = plane + left + real.begin * columns.stride;
        Real* to = copy + phase_offset(row, column) + real.begin;
        int y = down_.start(row) + (band.begin - 1) * rows.stride;
        for (int line = band.begin; line < end; ++line, to += pitch_) {
          y += rows.stride;
          if (is_inside(y, rows.length)) {
            images_.read({first + y * columns.length, columns.stride, count}, to);
          } else {
            std::fill_n(to, count, Real{});
          }
        }
      }
    }
  }

  void add_taps(const Real* copy, const Real* weights, std::int64_t length, Real* sums) const {
    constexpr int kWidth = kLanes<Real>;
    for (const Real* end = sums + length; sums < end; sums += kStep, copy += kStep) {
      auto s0 = load(sums), s1 = load(sums + kWidth);
      auto s2 = load(sums + 2 * kWidth), s3 = load(sums + 3 * kWidth);
      for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
        const auto weight = splat(weights[tap]);
        const Real* pixels = copy + taps_[tap];
        s0 = multiply_add(weight, load(pixels), s0);
        s1 = multiply_add(weight, load(pixels + kWidth), s1);
        s2 = multiply_add(weight, load(pixels + 2 * kWidth), s2);
        s3 = multiply_add(weight, load(pixels + 3 * kWidth), s3);
      }
      store(s0, sums);
      store(s1, sums + kWidth);
      store(s2, sums + 2 * kWidth);
      store(s3, sums + 3 * kWidth);
    }
  }

  Runs<Real> images_, result_;
  std::vector<Real> weights_, bias_;
  Tiling tiling_;
  Phases down_, across_;
  std::int64_t channels_, groups_, filters_;  // The first and the last in a group.
  std::int64_t image_count_;
  std::int64_t pitch_;              // Of the copy and of the sums.
  int band_;                        // Rows of windows.
  std::vector<std::int64_t> taps_;  // Offsets into the copy.
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif

// The ways to hold a tile's float64 sums in the backward pass of an ROI op; see roi_tiles-inl.hpp.
// Each is told to start a tile, then given terms if the tile is touched, and told to finish.
#if defined(TERCET_CPU_ROI_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_SUMS_INL
#undef TERCET_CPU_ROI_SUMS_INL
#else
#define TERCET_CPU_ROI_SUMS_INL
#endif

#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/roi_taps-inl.hpp"
#include "backend/cpu/roi_tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

HWY_NOINLINE inline void narrow_row(const float* from, const PixelTile& tile, int channel, int y) {
  for_each_vector<kLanes<float>>(0, tile.width(), [&](int at, int count) {
    if (tile.dtype == DType::float16) {
      store_real(load(from + at), tile.row<Float16>(channel, y) + at, count);
    } else {
      store_real(load(from + at), tile.row<BFloat16>(channel, y) + at, count);
    }
  });
}

// Every pixel has one. A place is a pixel's number within the tile.
template <class Real, int pixel_pitch>
class DenseSums {
 public:
  static constexpr int kMostSums = 64 << 10, kWidestTile = 512;

  void start(const PixelTile& tile) {
    // Places from the area on are spare.
    channel_pitch_ = pixel_pitch == 1 ? tile.area() + kLanes<std::int32_t> : 1;
    sums_.assign(pixel_pitch == 1 ? tile.depth() * channel_pitch_ : tile.area() * pixel_pitch, 0);
  }

  HWY_INLINE void add(int channel, int place, double term) {
    sums_[channel * channel_pitch_ + place] += term;
  }

  // Lanes run across the channels, which share their taps.
  HWY_INLINE void add_bin(const double* HWY_RESTRICT incoming, Taps<Real> down, Taps<Real> across,
                          int width) {
    const hn::CappedTag<double, pixel_pitch> tag;
    constexpr int kStep = std::min(pixel_pitch, kLanes<double>);
    double* HWY_RESTRICT sums = sums_.data();
    for (const auto [row_weight, y] : down) {
      for (const auto [column_weight, x] : across) {
        const auto weight = hn::Set(tag, double{row_weight} * column_weight);
        double* to = sums + (y * width + x) * pixel_pitch;
        for (int at = 0; at < pixel_pitch; at += kStep) {
          hn::StoreU(hn::MulAdd(weight, hn::LoadU(tag, incoming + at), hn::LoadU(tag, to + at)),
                     tag, to + at);
        }
      }
    }
  }

  void finish(const PixelTile& tile) const {
    const int width = tile.width();
    const bool is_narrow = tile.dtype != kDTypeOf<Real>;
    std::array<Real, kWidestTile> line{};
    for (int y = 0; y < tile.height(); ++y) {
      for (int channel = 0; channel < tile.depth(); ++channel) {
        const double* from = &sums_[channel * channel_pitch_ + y * width * pixel_pitch];
        Real* to = is_narrow ? line.data() : tile.row<Real>(channel, y);
        for (int x = 0; x < width; ++x) to[x] = static_cast<Real>(from[x * pixel_pitch]);
        if constexpr (std::is_same_v<Real, float>) {
          if (is_narrow) narrow_row(to, tile, channel, y);
        }
      }
    }
  }

 private:
  AlignedVector<double> sums_;
  int channel_pitch_ = 0;
};

// Only pixels that get a term have one, and hold its number meanwhile. A tile is whole rows or part
// of one, so its places follow each other in the result. That must hold Reals.
template <class Real>
class SparseSums {
 public:
  static constexpr int kMostSums = 512 << 10, kWidestTile = kMostSums;

  void start(const PixelTile& tile) {
    tile_ = tile;
    tile.clear();
    sums_.clear();
  }

  HWY_INLINE void add(int channel, int place, double term) {
    if (place >= tile_.area()) return;
    Real* pixel = tile_.row<Real>(channel, 0) + place;
    if (*pixel == 0) {
      sums_.push_back({pixel, 0});
      *pixel = static_cast<Real>(std::ssize(sums_));
    }
    sums_[static_cast<int>(*pixel) - 1].value += term;
  }

  HWY_INLINE void add_bin(const double* incoming, Taps<Real> down, Taps<Real> across, int width) {
    for (int channel = 0; channel < tile_.depth(); ++channel) {
      for (const auto [row_weight, y] : down) {
        for (const auto [column_weight, x] : across) {
          add(channel, y * width + x, double{row_weight} * column_weight * incoming[channel]);
        }
      }
    }
  }

  void finish(const PixelTile& /*tile*/) const {
    for (const auto [pixel, value] : sums_) *pixel = static_cast<Real>(value);
  }

 private:
  struct Sum {
    Real* pixel;
    double value;
  };

  PixelTile tile_{};
  std::vector<Sum> sums_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

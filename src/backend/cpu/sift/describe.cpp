// Angles and descriptors. Vectors work out the votes of a row of pixels, with the arithmetic of
// backend/portable/sift_describe.h. A descriptor's vote then goes into its eight elements with one
// vector addition, since each (row, column, bin) has eight sums of its own until the end.
#define HWY_TARGET_INCLUDE "backend/cpu/sift/describe.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "backend/cpu/sift/stages-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/sift_describe.h"
#include "backend/portable/window.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

using Floats = Vector<float>;
constexpr int kWide = kLanes<float>;

// From the highest power down.
template <class... Coefficients>
HWY_INLINE Floats polynomial(Floats x, float highest, Coefficients... rest) {
  Floats sum = splat(highest);
  ((sum = fused(sum, x, splat(rest))), ...);
  return sum;
}

HWY_INLINE Floats exp8(Floats eighth) {
  Floats power = polynomial(eighth, 1.f / 24, 1.f / 6, 0.5f, 1.f, 1.f);
  power *= power;
  power *= power;
  return power * power;
}

HWY_INLINE Floats direction(Floats y, Floats x) {
  const Floats rise = hn::Abs(y), run = hn::Abs(x), zero = splat(0.f);
  const Floats t = hn::Min(rise, run) / hn::Max(rise, run);
  Floats turn = t * polynomial(t * t, TERCET_ATAN_4, TERCET_ATAN_3, TERCET_ATAN_2, TERCET_ATAN_1,
                               TERCET_ATAN_0);
  turn = hn::IfThenElse(rise > run, splat(0.25f) - turn, turn);
  turn = hn::IfThenElse(x < zero, splat(0.5f) - turn, turn);
  return hn::IfThenElse(y < zero, splat(1.f) - turn, turn);
}

struct Gradients {
  Floats strength, direction;
};

// A patch's rows are too short for the processor to fetch ahead by itself.
constexpr int kRowsAhead = 6;

// Lanes past the row's end read the next row, or the next level: no keypoint lies in the last one.
HWY_INLINE Gradients gradients(const SiftPatch& patch, int y, int x) {
  const float* pixel = patch.level + (y * patch.width + x);
  __builtin_prefetch(pixel + kRowsAhead * std::int64_t{patch.width} + kWide / 2);
  const Floats across = load(pixel + 1) - load(pixel - 1);
  const Floats down = load(pixel + patch.width) - load(pixel - patch.width);
  const Floats magnitude = hn::Sqrt(fused(across, across, down * down));
  const auto is_usable = hn::And(magnitude > splat(0.f), magnitude < splat(INFINITY));
  const Floats strength = hn::Min(magnitude, splat(patch.max_gradient)) * splat(patch.unit);
  return {hn::IfThenElseZero(is_usable, strength),
          hn::IfThenElseZero(is_usable, direction(down, across))};
}

HWY_INLINE Floats distances_from(float centre, int first) {
  return hn::ConvertTo(Tag<float>(), count_from<std::int32_t>(first)) - splat(centre);
}

// Votes wait here until there are enough for a long, predictable loop.
constexpr int kQueueLength = 256;
template <class T>
using VoteQueue = std::array<T, kQueueLength + kWide>;

class AngleHistogram {
 public:
  AngleHistogram(const SiftPatch& patch, float falloff) {
    const int right = patch.left + patch.columns;
    for (int y = patch.top; y < patch.top + patch.rows; ++y) {
      for (int x = patch.left; x < right; x += kWide) {
        queue_votes(patch, falloff, y, x);
        queued_ += std::min(kWide, right - x);
        if (queued_ >= kQueueLength) count_votes();
      }
    }
    count_votes();
  }

  std::array<float, kSiftAngleBins> smoothed() const {
    std::array<int, kSiftAngleSlots> slots{};
    for (const auto& pairs : pairs_) {
      for (int bin = 0; bin <= kSiftAngleBins; ++bin) {
        slots[bin] += static_cast<int>(pairs[bin] & 0xFFFFFFFF);
        slots[bin + 1] += static_cast<int>(pairs[bin] >> 32);
      }
    }
    std::array<float, kSiftAngleBins> bins;
    for (int bin = 0; bin < kSiftAngleBins; ++bin) bins[bin] = sift_smoothed_bin(slots.data(), bin);
    return bins;
  }

 private:
  HWY_INLINE void queue_votes(const SiftPatch& patch, float falloff, int y, int x) {
    const float dy = static_cast<float>(y) - patch.y;
    const Floats dx = distances_from(patch.x, x);
    const Floats exponent = fused(dx, dx, splat(dy * dy)) * splat(falloff);
    const Gradients gradient = gradients(patch, y, x);
    const Floats weight = hn::IfThenElseZero(exponent >= splat(TERCET_SIFT_ANGLE_CUTOFF),
                                             gradient.strength * exp8(exponent));
    const Floats position = gradient.direction * splat<float>(kSiftAngleBins);
    const Floats share = position - hn::Floor(position);
    store(truncated(position), &bins_[queued_]);
    store(truncated(weight * (splat(1.f) - share)), &firsts_[queued_]);
    store(truncated(weight * share), &seconds_[queued_]);
  }

  void count_votes() {
    for (int vote = 0; vote < queued_; ++vote) {
      pairs_[vote % 2][bins_[vote]] += firsts_[vote] + (std::int64_t{seconds_[vote]} << 32);
    }
    queued_ = 0;
  }

  // Both shares of a vote in one word. Neighbours vote alike, so they take turns at two copies.
  std::array<std::array<std::int64_t, kSiftAngleBins + 1>, 2> pairs_{};
  VoteQueue<std::int32_t> bins_, firsts_, seconds_;
  int queued_ = 0;
};

// The columns of a row that may lie within the frame's reach.
Range columns_in_reach(const SiftFrame& frame, float dy) {
  const SiftPatch& patch = frame.patch;
  auto low = static_cast<float>(-patch.columns), high = static_cast<float>(patch.columns);
  const auto narrow = [&](float slope, float start) {
    if (std::fabs(slope) < 1e-4f) return;
    const float centre = -start / slope, reach = TERCET_SIFT_REACH / std::fabs(slope);
    low = std::max(low, centre - reach);
    high = std::min(high, centre + reach);
  };
  narrow(frame.cosine, dy * frame.sine);
  narrow(-frame.sine, dy * frame.cosine);
  const auto middle = static_cast<int>(patch.x);
  return {std::max(patch.left, middle + static_cast<int>(low) - 1),
          std::min(patch.left + patch.columns, middle + static_cast<int>(high) + 2)};
}

class DescriptorHistogram {
 public:
  explicit DescriptorHistogram(const SiftFrame& frame) {
    const SiftPatch& patch = frame.patch;
    for (int y = patch.top; y < patch.top + patch.rows; ++y) {
      const Range columns = columns_in_reach(frame, static_cast<float>(y) - patch.y);
      for (int x = columns.begin; x < columns.end; x += kWide) {
        queue_votes(frame, y, x);
        queued_ += std::min(kWide, columns.end - x);
        if (queued_ >= kQueueLength) count_votes();
      }
    }
    count_votes();
  }

  void write(bool is_root, std::uint8_t* descriptor) const {
    std::array<int, kSiftDescriptorSize> elements{};
    for (int cell = 0; cell < 16; ++cell) {
      for (int part = 0; part < kParts; ++part) {
        const int row = cell / 4 + 1 - part / 4, column = cell % 4 + 1 - part / 2 % 2;
        const std::int32_t* bins = &sums_[(row * 5 + column) * 8 * kParts + part];
        for (int bin = 0; bin < 8; ++bin) {
          elements[cell * 8 + (bin + part % 2) % 8] += bins[bin * kParts];
        }
      }
    }
    const auto squares = [&elements](bool of_roots) {
      std::uint64_t sum = 0;
      for (const int element : elements) sum += sift_square(element, of_roots);
      return sum;
    };
    const int clip = sift_clip_level(squares(false));
    for (int& element : elements) element = std::min(element, clip);
    const Floats scale = splat(sift_byte_scale(squares(is_root)));
    for (int at = 0; at < kSiftDescriptorSize; at += kWide) {
      const Floats clipped = hn::ConvertTo(Tag<float>(), load(&elements[at]));
      store_real((is_root ? hn::Sqrt(clipped) : clipped) * scale, descriptor + at);
    }
  }

 private:
  static constexpr int kParts = 8;  // By row step, then column step, then bin step.

  HWY_INLINE void queue_votes(const SiftFrame& frame, int y, int x) {
    const float dy = static_cast<float>(y) - frame.patch.y;
    const Floats dx = distances_from(frame.patch.x, x);
    const Floats u = fused(dx, splat(frame.cosine), splat(dy * frame.sine));
    const Floats v = fused(dx, splat(-frame.sine), splat(dy * frame.cosine));
    const Floats column = u + splat(1.5f), row = v + splat(1.5f);
    const auto votes =
        hn::And(hn::Min(row, column) > splat(-1.f), hn::Max(row, column) < splat(4.f));

    const Gradients gradient = gradients(frame.patch, y, x);
    const Floats bin = (splat(frame.turn) - gradient.direction) * splat(8.f);
    const Floats weight = gradient.strength * exp8(fused(u, u, v * v) * splat(-1.f / 64));
    const Floats cell = hn::MulAdd(hn::Floor(row), splat(5.f), hn::Floor(column)) + splat(6.f);
    const auto slot = hn::ShiftLeft<3>(truncated(hn::IfThenElseZero(votes, cell))) +
                      hn::And(truncated(hn::Floor(bin)), splat<std::int32_t>(7));
    store(hn::ShiftLeft<3>(slot), &slots_[queued_]);
    store(hn::IfThenElseZero(votes, weight), &weights_[queued_]);
    store(row - hn::Floor(row), &shares_[0][queued_]);
    store(column - hn::Floor(column), &shares_[1][queued_]);
    store(bin - hn::Floor(bin), &shares_[2][queued_]);
  }

  void count_votes() {
    // share * sign + base is the share where a part takes the step, and 1 - share elsewhere.
    static constexpr std::array<std::array<float, kParts>, 3> kBases{
        {{1, 1, 1, 1, 0, 0, 0, 0}, {1, 1, 0, 0, 1, 1, 0, 0}, {1, 0, 1, 0, 1, 0, 1, 0}}};
    const hn::CappedTag<float, kParts> tag;
    const hn::RebindToSigned<decltype(tag)> integers;
    const int queued = std::exchange(queued_, 0);
    for (int part = 0; part < kParts; part += hn::MaxLanes(tag)) {
      std::array<hn::Vec<decltype(tag)>, 3> bases, signs;
      for (int axis = 0; axis < 3; ++axis) {
        bases[axis] = hn::LoadU(tag, &kBases[axis][part]);
        signs[axis] = hn::Set(tag, 1) - bases[axis] - bases[axis];
      }
      for (int vote = 0; vote < queued; ++vote) {
        auto parts = hn::Set(tag, weights_[vote]);
        for (int axis = 0; axis < 3; ++axis) {
          parts *= hn::MulAdd(hn::Set(tag, shares_[axis][vote]), signs[axis], bases[axis]);
        }
        std::int32_t* sums = &sums_[slots_[vote] + part];
        hn::Store(hn::Load(integers, sums) + truncated(parts), integers, sums);
      }
    }
  }

  alignas(64) std::array<std::int32_t, 5 * 5 * 8 * kParts> sums_{};
  VoteQueue<std::int32_t> slots_;
  VoteQueue<float> weights_;
  std::array<VoteQueue<float>, 3> shares_;
  int queued_ = 0;
};

// Neighbours in the pyramid become neighbours in time, and share the cache.
std::vector<int> by_place(std::span<const SiftKeypoint> keypoints) {
  std::vector<std::pair<std::int64_t, int>> places;
  places.reserve(keypoints.size());
  for (const SiftKeypoint& keypoint : keypoints) {
    const std::int64_t level = keypoint.octave * 64 + keypoint.level;
    places.emplace_back((level << 32) + static_cast<int>(keypoint.y), std::ssize(places));
  }
  std::ranges::sort(places);
  std::vector<int> order(places.size());
  std::ranges::transform(places, order.begin(), [](auto place) { return place.second; });
  return order;
}

}  // namespace

void orient_keypoints(const PyramidView& pyramid, const ListView& keypoints,
                      const ListView& oriented) {
  const std::span<const SiftKeypoint> found = List<SiftKeypoint>(keypoints).stored();
  const List<SiftKeypoint> list(oriented);
  parallel_for(std::ssize(found), 16 << 10, [&](auto begin, auto end) {
    for (SiftKeypoint keypoint : found.subspan(begin, end - begin)) {
      const SiftPatch patch = sift_angle_patch(pyramid.levels.data<float>(),
                                               pyramid.layout.octaves[keypoint.octave], keypoint);
      const auto smoothed = AngleHistogram(patch, sift_angle_falloff(keypoint)).smoothed();
      for (int bin = 0; bin < kSiftAngleBins; ++bin) {
        keypoint.angle = sift_peak_angle(smoothed.data(), bin);
        if (keypoint.angle >= 0) list.append(keypoint);
      }
    }
  });
}

void describe_keypoints(const PyramidView& pyramid, const View& keypoints, SiftStyle style,
                        const View& descriptors) {
  const std::span<const SiftKeypoint> found(keypoints.data<SiftKeypoint>(), keypoints.shape[0]);
  const std::vector<int> order = by_place(found);
  parallel_for(std::ssize(order), 64 << 10, [&](auto begin, auto end) {
    for (const std::int64_t index : std::span(order).subspan(begin, end - begin)) {
      const SiftKeypoint& keypoint = found[index];
      const SiftFrame frame = sift_frame(pyramid.levels.data<float>(),
                                         pyramid.layout.octaves[keypoint.octave], keypoint, style);
      DescriptorHistogram(frame).write(
          style.is_root != 0, descriptors.data<std::uint8_t>() + index * kSiftDescriptorSize);
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

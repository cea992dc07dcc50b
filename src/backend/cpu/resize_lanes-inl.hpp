// The taps of a resize along rows, laid out for the vectors that read them.
#if defined(TERCET_CPU_RESIZE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_LANES_INL
#undef TERCET_CPU_RESIZE_LANES_INL
#else
#define TERCET_CPU_RESIZE_LANES_INL
#endif

#include <vector>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// A table for each element of a row, in blocks of a vector.
template <class Real>
struct LaneTable {
  static constexpr int kWidth = kLanes<Real>;

  struct Block {
    std::int64_t first;
    int reach;  // The greatest of its offsets.
  };

  LaneTable() = default;
  LaneTable(const ResizeTable<Real>& table, int channels)
      : blocks(divide_up(table.size() * channels, kWidth)),
        offsets(blocks.size() * kWidth),
        weights(offsets.size() * table.taps) {
    std::size_t at = 0;
    for (int x = 0; x < table.size(); ++x) {
      for (int channel = 0; channel < channels; ++channel, ++at) {
        Block& block = blocks[at / kWidth];
        if (at % kWidth == 0) block.first = table.firsts[x] * channels;
        offsets[at] = table.firsts[x] * channels + channel - block.first;
        block.reach = greatest(block.reach, static_cast<int>(offsets[at]));
        Real* to = &weights[at / kWidth * kWidth * table.taps + at % kWidth];
        for (int tap = 0; tap < table.taps; ++tap) to[tap * kWidth] = table.weights_of(x)[tap];
      }
    }
  }

  std::vector<Block> blocks;
  AlignedVector<IndexFor<Real>> offsets;
  AlignedVector<Real> weights;  // [block, tap, lane]
};

template <class Real>
struct AcrossTables {
  AcrossTables(const ResizeAxis& axis, Range panel, int channel_count)
      : positions(axis, panel), channels(channel_count) {
    if (channels < kLanes<Real> && !turns_lines()) lanes = {positions, channels};
  }

  bool turns_lines() const { return channels < kLanes<Real> && positions.taps > 8; }

  ResizeTable<Real> positions;
  LaneTable<Real> lanes;
  int channels;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

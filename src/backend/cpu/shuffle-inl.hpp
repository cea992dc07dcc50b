// Strided copies as shuffles that are worked out once and then repeated.
#if defined(TERCET_CPU_SHUFFLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SHUFFLE_INL
#undef TERCET_CPU_SHUFFLE_INL
#else
#define TERCET_CPU_SHUFFLE_INL
#endif

#include <hwy/highway.h>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/lane_steps.hpp"
#include "base/dims.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Copies tiles whose strides are fixed. It suits a source whose neighbours in the target mostly lie
// close together, such as interleaved channels and sliding windows.
class Shuffle {
 public:
  // `least` is the smallest tile. Others may be longer, but only on axes that tiles cut short.
  Shuffle(const Dims& least, const Dims& source_strides, const Dims& target_strides, int bytes);

  // False if the target's runs are too short, or the source is too scattered. It then cannot run.
  bool is_worthwhile() const { return !vectors_.empty(); }

  // Reads nothing before the tile's first element in memory, or after its last.
  void operator()(const std::byte* from, std::byte* to, const Dims& shape) const;

 private:
  static constexpr int kBatch = 4;

  struct Output {
    int target;
    int steps_end;
  };
  struct Block {
    const std::byte* from;
    std::byte* to;
    const std::byte* upcoming;  // The target of a later block.
  };
  class Walk;

  void plan_steps(std::span<const std::int64_t> places);
  template <class Way>
  void run(const std::array<Block, kBatch>& blocks) const;

  Dims source_strides_, target_strides_;  // In bytes.
  int bytes_;
  int axis_;                 // A block has the whole of all later axes,
  std::int64_t length_ = 1;  // and this much of this one.
  std::int64_t lead_ = 0;    // In blocks: how far ahead the target is fetched.
  std::vector<Output> vectors_;
  LaneSteps steps_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

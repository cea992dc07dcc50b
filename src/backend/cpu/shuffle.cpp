// A block is a few vectors of the target. Each is put together in steps, which load neighbouring
// elements of the source and move the wanted ones to their lanes. All blocks take the same steps,
// so several go through them together. Elements of four bytes or more move as 32-bit lanes.
// Narrower ones move as bytes, which only reach across 16.
#define HWY_TARGET_INCLUDE "backend/cpu/shuffle.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <numeric>

#include "backend/cpu/shuffle-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kVectorBytes = kLanes<std::uint8_t>;
constexpr std::int64_t kShortestBlock = 256, kLongestBlock = 1024;
constexpr std::int64_t kPrefetchBytes = 2048;

// How many items of this size make a block: whole vectors if that is possible.
std::int64_t items_in_block(std::int64_t count, std::int64_t bytes) {
  const std::int64_t period = kVectorBytes / std::gcd<std::int64_t>(bytes, kVectorBytes);
  const std::int64_t whole = round_up(divide_up(kShortestBlock, bytes), period);
  if (whole * bytes <= kLongestBlock && (count % whole == 0 || count >= 6 * whole)) return whole;
  return divide_up(count, divide_up(count, kLongestBlock / bytes));
}

// Follows the places of all lanes so far with those of the other items of an axis.
void repeat(std::vector<std::int64_t>& places, std::int64_t count, std::int64_t stride) {
  const std::size_t size = places.size();
  places.resize(size * count);
  for (std::int64_t item = 1; item < count; ++item) {
    for (std::size_t at = 0; at < size; ++at) places[item * size + at] = places[at] + item * stride;
  }
}

// Lanes that a step leaves alone have a negative index.
HWY_INLINE Vector<std::int32_t> step(Vector<std::int32_t> so_far, const std::byte* from,
                                     Vector<std::int32_t> table) {
  const auto lanes =
      hn::IndicesFromVec(Tag<std::int32_t>(), hn::And(table, splat(kLanes<std::int32_t> - 1)));
  const auto loaded =
      hn::BitCast(Tag<std::int32_t>(), load(reinterpret_cast<const std::uint8_t*>(from)));
  return hn::IfThenElse(table > splat(-1), hn::TableLookupLanes(loaded, lanes), so_far);
}

HWY_INLINE Vector<std::uint8_t> step(Vector<std::uint8_t> so_far, const std::byte* from,
                                     Vector<std::uint8_t> table) {
  const auto loaded =
      hn::LoadDup128(Tag<std::uint8_t>(), reinterpret_cast<const std::uint8_t*>(from));
  return hn::Or(so_far, hn::TableLookupBytesOr0(loaded, table));
}

}  // namespace

Shuffle::Shuffle(const Dims& least, const Dims& source_strides, const Dims& target_strides,
                 int bytes)
    : source_strides_(source_strides),
      target_strides_(target_strides),
      bytes_(bytes),
      axis_(least.rank() - 1),
      steps_(bytes < 4 ? LaneSteps{1, 16} : LaneSteps{4, kLanes<std::int32_t>}) {
  for (int axis = 0; axis < least.rank(); ++axis) {
    source_strides_[axis] *= bytes;
    target_strides_[axis] *= bytes;
  }
  std::vector<std::int64_t> places{0};
  repeat(places, bytes / steps_.lane_bytes, 1);
  std::int64_t block_bytes = bytes;
  for (int axis = least.rank() - 1; axis >= 0 && target_strides_[axis] == block_bytes; --axis) {
    const bool is_inner = least[axis] * block_bytes <= kLongestBlock;
    axis_ = axis;
    length_ = is_inner ? least[axis] : items_in_block(least[axis], block_bytes);
    repeat(places, length_, source_strides_[axis] / steps_.lane_bytes);
    block_bytes *= length_;
    if (!is_inner) break;
  }
  if (block_bytes >= kVectorBytes) plan_steps(places);
}

void Shuffle::plan_steps(std::span<const std::int64_t> places) {
  const auto [lowest, highest] = std::ranges::minmax(places);
  const std::int64_t last_load = highest + 1 - steps_.reach;
  if (last_load < lowest) return;
  const int lanes = kVectorBytes / steps_.lane_bytes, count = static_cast<int>(places.size());
  std::array<Wanted, kVectorBytes> wanted{};
  for (int done = 0; done < count; done += lanes) {
    const int first = std::min(done, count - lanes);
    for (int lane = 0; lane < lanes; ++lane) wanted[lane] = {places[first + lane], 1};
    steps_.add_vector(std::span(wanted).first(lanes), 1, last_load);
    vectors_.push_back({first * steps_.lane_bytes, steps_.size()});
    // With nearly a step for each element, plain moves are faster.
    if (4 * steps_.size() * bytes_ > 3 * (done + lanes) * steps_.lane_bytes)
      return vectors_.clear();
  }
}

template <class Lane>
void Shuffle::run(const std::array<Block, kBatch>& blocks) const {
  const std::array<Block, kBatch> batch = blocks;  // Copies that no store can change.
  const std::int64_t* loads = steps_.loads.data();
  const auto* tables = reinterpret_cast<const Lane*>(steps_.tables.data());
  int at = 0;
  for (const Output output : std::span(vectors_)) {
    std::array<Vector<Lane>, kBatch> values;
    values.fill(splat(Lane{0}));
    do {
      const Vector<Lane> table = load(tables + at * kLanes<Lane>);
      for (int i = 0; i < kBatch; ++i)
        values[i] = step(values[i], batch[i].from + loads[at] * std::int64_t{sizeof(Lane)}, table);
    } while (++at < output.steps_end);
    for (int i = 0; i < kBatch; ++i) {
      auto* to = reinterpret_cast<std::uint8_t*>(batch[i].to + output.target);
      __builtin_prefetch(to + kPrefetchBytes, 1);
      store(hn::BitCast(Tag<std::uint8_t>(), values[i]), to);
    }
  }
}

void Shuffle::operator()(const std::byte* from, std::byte* to, const Dims& shape) const {
  std::array<Block, kBatch> blocks{};
  int held = 0;
  const auto flush = [&] {
    bytes_ < 4 ? run<std::uint8_t>(blocks) : run<std::int32_t>(blocks);
    held = 0;
  };
  const std::int64_t last = shape[axis_] - length_;
  const std::int64_t from_step = source_strides_[axis_], to_step = target_strides_[axis_];
  std::array<std::int64_t, kMaxRank> position{};
  for (int axis = 0; axis >= 0;) {
    // The last block of a line overlaps the one before it.
    for (std::int64_t done = 0; done < last + length_; done += length_) {
      const std::int64_t first = std::min(done, last);
      blocks[held++] = {from + first * from_step, to + first * to_step};
      if (held == kBatch) flush();
    }
    for (axis = axis_ - 1; axis >= 0; --axis) {
      const std::int64_t move = position[axis] + 1 < shape[axis] ? 1 : -position[axis];
      position[axis] += move;
      from += move * source_strides_[axis];
      to += move * target_strides_[axis];
      if (move == 1) break;
    }
  }
  if (held == 0) return;
  std::fill(blocks.begin() + held, blocks.end(), blocks[0]);
  flush();
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

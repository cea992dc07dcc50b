// A block is a few vectors of the target. Each is put together in steps, which load neighbouring
// elements of the source and move the wanted ones to their lanes. All blocks take the same steps,
// so several go through them together. Elements of four bytes or more move as 32-bit lanes.
// Narrower ones move as bytes.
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

// Each way to take a step. Lanes that it leaves alone have a negative index.
struct Words {
  using Lane = std::int32_t;
  static HWY_INLINE Vector<Lane> step(Vector<Lane> so_far, const std::uint8_t* from,
                                      Vector<Lane> table) {
    const auto lanes = hn::IndicesFromVec(Tag<Lane>(), hn::And(table, splat(kLanes<Lane> - 1)));
    const auto moved = hn::TableLookupLanes(hn::BitCast(Tag<Lane>(), load(from)), lanes);
    return hn::IfThenElse(table > splat(-1), moved, so_far);
  }
};

struct NearBytes {
  using Lane = std::uint8_t;
  static HWY_INLINE Vector<Lane> step(Vector<Lane> so_far, const Lane* from, Vector<Lane> table) {
    return hn::Or(so_far, hn::TableLookupBytesOr0(hn::LoadDup128(Tag<Lane>(), from), table));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// All but the first processors with AVX-512 move bytes across a whole vector. The instruction is
// written out, as the compiler must not use its set elsewhere.
struct Bytes {
  using Lane = std::uint8_t;
  static int reach() { return __builtin_cpu_supports("avx512vbmi") ? kVectorBytes : 16; }
  static HWY_INLINE Vector<Lane> step(Vector<Lane> so_far, const Lane* from, Vector<Lane> table) {
    const __mmask64 is_wanted = _mm512_cmpgt_epi8_mask(table.raw, _mm512_set1_epi8(-1));
    asm("vpermb %1, %2, %0%{%3%}"
        : "+v"(so_far.raw)
        : "v"(load(from).raw), "v"(table.raw), "Yk"(is_wanted));
    return so_far;
  }
};
#else
struct Bytes : NearBytes {
  static int reach() { return 16; }
};
#endif

}  // namespace

Shuffle::Shuffle(const Dims& least, const Dims& source_strides, const Dims& target_strides,
                 int bytes)
    : source_strides_(source_strides),
      target_strides_(target_strides),
      bytes_(bytes),
      axis_(least.rank() - 1),
      steps_(bytes < 4 ? LaneSteps{1, Bytes::reach()} : LaneSteps{4, kLanes<std::int32_t>}) {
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
  lead_ = std::max<std::int64_t>(kPrefetchBytes / block_bytes, kBatch);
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

template <class Way>
void Shuffle::run(const std::array<Block, kBatch>& blocks) const {
  using Lane = typename Way::Lane;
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
        values[i] = Way::step(values[i],
                              reinterpret_cast<const std::uint8_t*>(batch[i].from) +
                                  loads[at] * std::int64_t{sizeof(Lane)},
                              table);
    } while (++at < output.steps_end);
    for (int i = 0; i < kBatch; ++i) {
      auto* to = reinterpret_cast<std::uint8_t*>(batch[i].to + output.target);
      __builtin_prefetch(batch[i].upcoming + output.target, 1);
      store(hn::BitCast(Tag<std::uint8_t>(), values[i]), to);
    }
  }
}

// Visits the blocks of a tile, and then those of tiles that would follow it on its first axis.
class Shuffle::Walk {
 public:
  Walk(const Shuffle& shuffle, const Dims& shape)
      : shuffle_(shuffle), shape_(shape), last_(shape[shuffle.axis_] - shuffle.length_) {}

  std::int64_t source() const { return source_; }
  std::int64_t target() const { return target_; }

  void advance() {
    int axis = shuffle_.axis_;
    // The last block of a line overlaps the one before it.
    if (position_[axis] < last_)
      return move(axis, std::min(shuffle_.length_, last_ - position_[axis]));
    if (axis == 0) return move(axis, shuffle_.length_);
    do {
      move(axis, -position_[axis]);
      --axis;
    } while (axis > 0 && position_[axis] + 1 == shape_[axis]);
    move(axis, 1);
  }

 private:
  void move(int axis, std::int64_t steps) {
    position_[axis] += steps;
    source_ += steps * shuffle_.source_strides_[axis];
    target_ += steps * shuffle_.target_strides_[axis];
  }

  const Shuffle& shuffle_;
  const Dims& shape_;
  std::int64_t last_, source_ = 0, target_ = 0;
  std::array<std::int64_t, kMaxRank> position_{};
};

void Shuffle::operator()(const std::byte* from, std::byte* to, const Dims& shape) const {
  const auto run_bytes = steps_.reach == 16 ? &Shuffle::run<NearBytes> : &Shuffle::run<Bytes>;
  const auto run_batch = bytes_ < 4 ? run_bytes : &Shuffle::run<Words>;
  std::int64_t count = divide_up(shape[axis_], length_);
  for (int axis = 0; axis < axis_; ++axis) count *= shape[axis];
  Walk walk(*this, shape), ahead(*this, shape);
  for (std::int64_t block = 0; block < lead_; ++block) ahead.advance();
  std::array<Block, kBatch> blocks{};
  while (count > 0) {
    for (Block& block : blocks) {
      if (count-- <= 0) {
        block = blocks[0];
        continue;
      }
      block = {from + walk.source(), to + walk.target(), to + ahead.target()};
      walk.advance();
      ahead.advance();
    }
    (this->*run_batch)(blocks);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

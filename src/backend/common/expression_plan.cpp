#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "backend/common/expression.hpp"
#include "backend/portable/divider.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {
namespace {

// Enough lanes for 16-byte words. Long code gets fewer: it is not bound by memory, and would be
// slow to compile.
int choose_lanes(const Evaluation& work) {
  constexpr int kLibraryCost = 12, kMostCost = 192;
  std::int64_t widest = 2;
  for (const std::span<const View> views : {work.inputs, work.outputs}) {
    for (const View& view : views) widest = std::max(widest, size_of(view.dtype));
  }
  int cost = 0;
  for (const Instruction& instruction : work.code.instructions) {
    cost += is_from_library(instruction.opcode) ? kLibraryCost : 1;
  }
  auto lanes = static_cast<int>(16 / widest);
  while (lanes > 1 && lanes * cost > kMostCost) lanes /= 2;
  return lanes;
}

Access choose_access(const View& view, int lanes, bool is_memory_an_address) {
  const int rank = view.shape.rank();
  const auto base = is_memory_an_address ? reinterpret_cast<std::uintptr_t>(view.memory) : 0;
  const bool is_aligned = (base + view.byte_offset()) % (lanes * size_of(view.dtype)) == 0;
  bool is_dense = view.strides[-1] == 1, has_aligned_rows = is_dense;
  for (int axis = 0; axis + 1 < rank; ++axis) {
    is_dense &= view.strides[axis] == view.strides[axis + 1] * view.shape[axis + 1];
    has_aligned_rows &= view.strides[axis] % lanes == 0;
  }
  if (is_dense && is_aligned) return Access::dense;
  const bool packs_stay_in_rows = rank == 1 || view.shape[-1] % lanes == 0;
  if (packs_stay_in_rows && view.strides[-1] == 0) return Access::one;
  return packs_stay_in_rows && has_aligned_rows && is_aligned ? Access::row : Access::each;
}

bool fits_32_bits(const Evaluation& work) {
  constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max();
  if (work.shape.product() > kLimit) return false;
  return std::ranges::all_of(work.inputs, [](const View& view) {
    std::int64_t reach = 0;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
      reach += std::abs(view.strides[axis]) * (view.shape[axis] - 1);
    }
    return reach <= kLimit;
  });
}

std::vector<std::uint64_t> write_arguments(const Evaluation& work) {
  std::vector<std::uint64_t> words;
  const auto append = [&](const auto& range) {
    words.insert(words.end(), range.begin(), range.end());
  };
  for (const std::int64_t extent : work.shape) {
    append(std::bit_cast<std::array<std::uint64_t, 2>>(divider_of(extent)));
  }
  words.push_back(work.shape.product());
  for (const View& input : work.inputs) {
    words.push_back(input.offset);
    append(input.strides);
  }
  words.push_back(0);
  for (const ElementBytes& constant : work.constants) append(constant);
  words.push_back(0);
  return words;
}

// Threads that load less than a whole word each would spend much of their time starting, so they
// take several packs if there are enough to fill a device even then.
std::int64_t choose_threads(const Evaluation& work, const Variant& variant) {
  constexpr std::int64_t kPacksPerThread = 4, kManyPacks = 1 << 21;
  std::int64_t loaded = 0;
  for (std::size_t at = 0; at < work.inputs.size(); ++at) {
    if (variant.inputs[at] != Access::one) loaded += variant.lanes * size_of(work.inputs[at].dtype);
  }
  const std::int64_t packs = divide_up(work.shape.product(), variant.lanes);
  return loaded < 16 && packs >= kManyPacks ? divide_up(packs, kPacksPerThread) : packs;
}

}  // namespace

std::string Variant::key() const {
  std::string text{static_cast<char>(lanes), static_cast<char>(rank), static_cast<char>(is_narrow),
                   static_cast<char>(inputs.size())};
  for (const Access access : inputs) text += static_cast<char>(access);
  return text;
}

ExpressionPlan plan_expression(const Evaluation& work, bool is_memory_an_address) {
  Variant variant{.lanes = choose_lanes(work),
                  .rank = work.shape.rank(),
                  .is_narrow = fits_32_bits(work),
                  .constants = static_cast<int>(work.constants.size()),
                  .inputs = {}};
  for (const View& input : work.inputs) {
    variant.inputs.push_back(choose_access(input, variant.lanes, is_memory_an_address));
  }
  return {variant, write_arguments(work), choose_threads(work, variant)};
}

}  // namespace tercet::impl

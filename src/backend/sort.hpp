#pragma once

#include <cstdint>
#include <optional>

#include "backend/launch.hpp"
#include "backend/portable/sort.h"

namespace tercet::impl {

// Kernels index within a row in 32 bits, padding included; the number of rows has no limit.
inline constexpr std::int64_t kMaxSortedLength = (std::int64_t{1} << 31) - (std::int64_t{1} << 16);

// x is [rows, length]. The outputs are [rows, kept], and take the start of each sorted row.
struct SortViews {
  View x;
  std::optional<View> values;
  std::optional<View> indices;  // int64. Without them, whole rows are kept.

  std::int64_t rows() const { return x.shape[0]; }
  std::int64_t length() const { return x.shape[1]; }
  std::int64_t kept() const { return indices ? indices->shape[1] : length(); }
};

// Only the width of a dtype matters here; the ordering says the rest.
struct SortKernels : Interface {
  virtual ~SortKernels() = default;

  // Stable.
  virtual void sort(Launch& launch, const SortViews& views, Ordering ordering) const = 0;

  // The sorter and the ranks are int64.
  virtual void search(Launch& launch, const View& sorted, const std::optional<View>& sorter,
                      const View& values, const View& ranks, Search search) const = 0;

  // The rest are the stages of a selection from x, which is [rows, length]. This one gives the
  // least key of each chunk.
  virtual void find_least_keys(Launch& launch, const View& x, const View& keys,
                               const Chunking& chunking) const = 0;

  // The keys of the chunks that each row of `chosen` numbers, filled up with the greatest key.
  virtual void gather_candidates(Launch& launch, const View& x, const View& chosen,
                                 const View& keys, const Chunking& chunking) const = 0;

  // Turns indices among a row's candidates into indices in that row of x, and fetches the values.
  virtual void trace_winners(Launch& launch, const View& x, const View& chosen, const View& values,
                             const View& indices, const Chunking& chunking) const = 0;
};

// As visit_word, for the dtypes that have an order.
template <class Body>
void visit_sorted_word(DType dtype, Body&& body) {
  visit_word(dtype, [&]<class Word>() {
    if constexpr (sizeof(Word) <= 8) body.template operator()<Word>();
  });
}

}  // namespace tercet::impl

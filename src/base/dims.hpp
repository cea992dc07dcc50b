#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "base/error.hpp"
#include "tercet/c/base.h"

namespace tercet::impl {

inline constexpr int kMaxRank = TERCET_MAX_NDIM;

// A shape or a set of strides, kept off the heap. A negative position counts from the end.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values)
      : Dims(std::span(values.begin(), values.end())) {}
  explicit Dims(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) push_back(value);
  }

  int rank() const { return rank_; }

  std::int64_t& operator[](int position) { return values_[position + (position < 0 ? rank_ : 0)]; }
  std::int64_t operator[](int position) const {
    return values_[position + (position < 0 ? rank_ : 0)];
  }

  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + rank_; }

  void push_back(std::int64_t value) {
    if (rank_ == kMaxRank) {
      throw Error(Fault::value, "an array has at most " + std::to_string(kMaxRank) + " dimensions");
    }
    values_[rank_++] = value;
  }

  // These values without the one at a position that is not negative.
  Dims without(int position) const {
    Dims result(std::span(begin(), position));
    for (int rest = position + 1; rest < rank_; ++rest) result.push_back(values_[rest]);
    return result;
  }

  // These values with one more, which lands at a position that is not negative.
  Dims with_inserted(int position, std::int64_t value) const {
    Dims result = *this;
    result.push_back(value);
    for (int later = rank_; later > position; --later) result[later] = values_[later - 1];
    result[position] = value;
    return result;
  }

  // These values with the last `count` of them replaced by `tail`.
  Dims replace_last(int count, std::initializer_list<std::int64_t> tail) const {
    Dims result(std::span(begin(), end() - count));
    for (const std::int64_t value : tail) result.push_back(value);
    return result;
  }

  std::int64_t product() const {
    std::int64_t result = 1;
    for (const std::int64_t value : *this) result *= value;
    return result;
  }

  friend bool operator==(const Dims& a, const Dims& b) { return std::ranges::equal(a, b); }

 private:
  std::array<std::int64_t, kMaxRank> values_{};
  int rank_ = 0;
};

}  // namespace tercet::impl

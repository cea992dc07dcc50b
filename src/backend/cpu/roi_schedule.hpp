// How threads share the forward pass of an ROI op. A task is a block of one image's channels with
// many of its boxes, so that the boxes find the block in the cache.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/launch.hpp"
#include "backend/portable/roi.h"

namespace tercet::impl::cpu {

struct BoxRun {
  std::int64_t image;  // -1 for padding.
  std::span<const std::int64_t> boxes;
  Range channels;
};

class RoiSchedule {
 public:
  // `cost` is that of the whole pass, as parallel_for counts it.
  RoiSchedule(const View& boxes, const RoiShape& shape, int block, std::int64_t cost,
              int shares_per_thread);
  RoiSchedule(const RoiSchedule&) = delete;
  RoiSchedule& operator=(const RoiSchedule&) = delete;

  // They have about as many boxes each.
  std::int64_t shares() const { return std::ssize(shares_); }

  // Tasks that have the same boxes follow each other.
  std::span<const BoxRun> operator[](std::int64_t share) const { return shares_[share]; }

  // Boxes to work out once, ahead of the shares: all, if shares have some in common and there is
  // room for that, or else none. Each run's boxes are a part of all.
  std::span<const std::int64_t> common_boxes() const { return common_; }

 private:
  std::vector<std::int64_t> order_;
  std::span<const std::int64_t> common_;
  std::vector<std::vector<BoxRun>> shares_;
};

}  // namespace tercet::impl::cpu

// The Gaussian pyramid of one tile, which may be the whole image, and the stages that read it.
#pragma once

#include <cstdint>

#include "backend/sift.hpp"
#include "core/call.hpp"
#include "ops/sift_plan.hpp"

namespace tercet::impl {

template <class Record>
Array empty_records(std::int64_t count, Device& device) {
  return {{count, sizeof(Record) / sizeof(std::int32_t)}, DType::int32, device};
}

class Pyramid {
 public:
  // `levels` is a float32 vector with room for it. `source` is the image, or for a tile that starts
  // at a later octave, that octave's whole first level.
  Pyramid(const ScaleSpace& space, const SiftOptions& options, const Tile& tile, Array levels,
          const Array& source);

  // Writes its core's share of the next octave's whole first level.
  void hand_down(const Array& next) const;

  // The SiftKeypoints of its core, in no order. Reading their number is the one wait for the
  // device, unless the lists overflow and the search has to run again. Lists that would pass
  // `max_bytes` are a memory fault.
  Array detect(std::int64_t max_bytes) const;

  Array describe(const Array& keypoints) const;

 private:
  Array level(int octave, std::int64_t index) const;
  void fill_first_level(const Array& source) const;
  PyramidView view(Call& call) const;

  const ScaleSpace& space_;
  const SiftOptions& options_;
  Tile tile_;
  SiftPyramid layout_;
  Array levels_;
};

}  // namespace tercet::impl

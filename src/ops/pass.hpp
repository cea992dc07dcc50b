// Elementwise steps that can run as one kernel.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "formula/lower.hpp"

namespace tercet::impl {

// Each add returns the step that gives the value. What is there already is not added again.
class Pass {
 public:
  Pass(const Dims& shape, Device& device) : shape_(shape), device_(&device) {}

  const Dims& shape() const { return shape_; }
  Device& device() const { return *device_; }
  std::span<const Array> inputs() const { return inputs_; }
  int length() const { return static_cast<int>(steps_.size()); }

  // Whether every element has the same value.
  bool is_uniform() const;

  // False for a constant or an input that is only cast.
  bool needs_compiler() const;

  bool is_within_bounds() const;

  StepNumber add(const Step& step);

  // The array is not pending, and broadcasts to the shape.
  StepNumber add_input(const Array& array);

  StepNumber add_constant(ElementBytes value, DType dtype);

  // All of another pass, which has as many elements or is uniform. Returns its last step.
  StepNumber add_all(const Pass& other);

  // New arrays with the values of these steps; only the last, if it needs no compiler.
  std::vector<Array> run(std::span<const StepNumber> results) const;

 private:
  // Constants are told apart by origin. If equal values were merged, code would depend on them.
  struct Constant {
    std::uint64_t origin;
    ElementBytes value;
  };

  StepNumber add(const Constant& constant, DType dtype);
  std::int64_t bytes_held() const;
  Array run_without_compiler() const;

  Dims shape_;
  Device* device_;
  std::vector<Step> steps_;
  std::vector<Array> inputs_;
  std::vector<Constant> constants_;
};

}  // namespace tercet::impl

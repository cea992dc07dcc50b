// What the demo runs. Each step is fitted to the size of a [3, H, W] uint8 photo on the CPU.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tercet/array.hpp"
#include "tercet/sift.hpp"

namespace tercet::cli {

template <class Result>
struct Step {
  std::string name;
  std::string_view picture;  // A file name.

  // Is given the photo on the device under test.
  std::function<Result(const Array&)> run;

  // Is given a result on the CPU, and returns [3, H, W] uint8.
  std::function<Array(const Result&)> draw;
};

Step<Features> sift_step(const Array& photo);
Step<Array> unwrap_step(const Array& photo);
Step<Array> pool_step(const Array& photo);
Step<Array> warp_step(const Array& photo);

}  // namespace tercet::cli

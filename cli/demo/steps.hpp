// What the demo runs. Each step is fitted to the size of a [3, H, W] uint8 photo on the CPU.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/sift.hpp"

namespace tercet::cli {

struct Picture {
  std::string_view file_name;
  Array pixels;  // [3, H, W] uint8.
};

using Pictures = std::vector<Picture>;
using Inputs = std::span<const Array>;

template <class Result>
struct Step {
  std::string name;
  std::vector<Array> inputs;

  // Is given the inputs on the device under test.
  std::function<Result(Inputs)> run;

  // Is given a result on the CPU.
  std::function<Pictures(const Result&)> draw;
};

Step<Features> sift_step(const Array& photo);
Step<Array> unwrap_step(const Array& photo);
Step<Array> pool_step(const Array& photo);
Step<Array> warp_step(const Array& photo);

}  // namespace tercet::cli

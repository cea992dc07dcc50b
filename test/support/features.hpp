// SIFT features on the host, and the photo that they come from.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/device_test.hpp"

namespace tercet::test {

struct Feature {
  double x, y, scale, angle, response;
  std::array<std::uint8_t, 128> descriptor;

  friend bool operator==(const Feature&, const Feature&) = default;
};

using FeatureList = std::vector<Feature>;

FeatureList to_list(const Features& features);
Arrays to_arrays(const Features& features);

// All five arrays have the same shapes and bits.
testing::AssertionResult same_features(const Features& actual, const Features& expected);

// The most that Tercet holds on the device while the body runs, beyond what it held before.
Index peak_bytes(Device device, const std::function<void()>& body);

// A bright and a dark blob in every cell of kLatticePeriod pixels a side, each with several angles.
inline constexpr Index kLatticePeriod = 6;
Tensor lattice(Index side);

// [3, 400, 600] of uint8, from the folder that TERCET_TEST_DATA names, else the source tree's.
const Tensor& photo();

// The middle of the photo in gray, as [200, 240] of uint8.
const Tensor& photo_detail();

// How many features of a are in b too, within 0.05 pixel, as a share of the longer list.
double agreement(const FeatureList& a, const FeatureList& b);

// Whether each feature of `part` is in `whole`, bit for bit.
bool includes(const FeatureList& whole, const FeatureList& part);

// The nearest descriptor if it passes the ratio test at 0.8, else null.
const Feature* best_match(const Feature& query, const FeatureList& candidates);

// From 0 to pi.
double angle_between(double a, double b);

// The value that this share of the values does not pass.
double quantile(std::vector<double> values, double share);

}  // namespace tercet::test

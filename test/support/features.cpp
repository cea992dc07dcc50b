#include "support/features.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <numbers>

#include "reference/view.hpp"

namespace tercet::test {
namespace {

Tensor read_photo(ImageMode mode) {
  const char* chosen = std::getenv("TERCET_TEST_DATA");
  const std::filesystem::path folder = chosen != nullptr ? chosen : TERCET_SOURCE_DATA;
  return read_image(folder / "coffee.png", {.mode = mode, .device = "cpu"});
}

double squared_distance(const Feature& a, const Feature& b) {
  int sum = 0;
  for (std::size_t at = 0; at < a.descriptor.size(); ++at) {
    const int difference = a.descriptor[at] - b.descriptor[at];
    sum += difference * difference;
  }
  return sum;
}

}  // namespace

FeatureList to_list(const Features& features) {
  const std::vector<float> xy = features.xy.to_vector<float>();
  const std::vector<float> scales = features.scale.to_vector<float>();
  const std::vector<float> angles = features.angle.to_vector<float>();
  const std::vector<float> responses = features.response.to_vector<float>();
  const std::vector<std::uint8_t> descriptors = features.descriptors.to_vector<std::uint8_t>();
  FeatureList list(features.size());
  for (std::size_t at = 0; at < list.size(); ++at) {
    list[at] = {xy.at(2 * at), xy.at(2 * at + 1), scales.at(at),
                angles.at(at), responses.at(at),  {}};
    std::copy_n(&descriptors.at(128 * at), 128, list[at].descriptor.begin());
  }
  return list;
}

Arrays to_arrays(const Features& features) {
  return {features.xy, features.scale, features.angle, features.response, features.descriptors};
}

testing::AssertionResult same_features(const Features& actual, const Features& expected) {
  const Arrays ours = to_arrays(actual);
  const Arrays theirs = to_arrays(expected);
  for (std::size_t field = 0; field < ours.size(); ++field) {
    testing::AssertionResult result = identical(ours[field], theirs[field]);
    if (!result) return result << " in field " << field;
  }
  return testing::AssertionSuccess();
}

Index peak_bytes(Device device, const std::function<void()>& body) {
  // The peak never falls, so memory that is never touched first brings the use up to it.
  const MemoryInfo earlier = memory_info(device);
  constexpr Index kPiece = Index{64} << 20;
  Arrays ballast;
  for (Index left = earlier.peak - earlier.in_use; left > 0; left -= kPiece) {
    ballast.push_back(empty({kPiece}, uint8, device));
  }
  const Index before = memory_info(device).in_use;
  body();
  return memory_info(device).peak - before;
}

Tensor lattice(Index side) {
  const auto wave = [](Index at) {
    const auto phase = static_cast<double>(at % kLatticePeriod) - 1.1;
    return std::cos(2 * std::numbers::pi * phase / kLatticePeriod);
  };
  Tensor image({side, side}, float32);
  for (Index at = 0; at < image.size(); ++at) {
    image.set(at, 0.5 + (wave(at / side) + wave(at % side)) / 4);
  }
  return image;
}

const Tensor& photo() {
  static const Tensor pixels = read_photo(ImageMode::rgb);
  return pixels;
}

const Tensor& photo_detail() {
  static const Tensor pixels = [] {
    const Tensor rows = reference::slice(read_photo(ImageMode::gray), 1, {150, 350});
    return Tensor({200, 240}, uint8, reference::slice(rows, 2, {200, 440}).numbers());
  }();
  return pixels;
}

double agreement(const FeatureList& a, const FeatureList& b) {
  const auto has_twin = [&](const Feature& one) {
    return std::ranges::any_of(b, [&](const Feature& other) {
      return std::abs(one.x - other.x) <= 0.05 &&
             std::hypot(one.x - other.x, one.y - other.y) <= 0.05;
    });
  };
  return static_cast<double>(std::ranges::count_if(a, has_twin)) /
         static_cast<double>(std::max(a.size(), b.size()));
}

bool includes(const FeatureList& whole, const FeatureList& part) {
  return std::ranges::all_of(
      part, [&](const Feature& feature) { return std::ranges::count(whole, feature) > 0; });
}

const Feature* best_match(const Feature& query, const FeatureList& candidates) {
  const Feature* nearest = nullptr;
  double best = kInfinity;
  double second = kInfinity;
  for (const Feature& candidate : candidates) {
    const double distance = squared_distance(query, candidate);
    second = std::min(second, std::max(distance, best));
    if (distance < best) {
      best = distance;
      nearest = &candidate;
    }
  }
  return best < 0.8 * 0.8 * second ? nearest : nullptr;
}

double angle_between(double a, double b) {
  return std::abs(std::remainder(a - b, 2 * std::numbers::pi));
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(std::lround(share * static_cast<double>(std::ssize(values) - 1)));
}

}  // namespace tercet::test

// Measures SIFT on the Oxford affine-covariant sequences. Image 1 is matched to each of 2 to 6 with
// the ratio test, and a match is correct if the true homography puts it within 3 pixels.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <fstream>
#include <stdexcept>

#include "arguments.hpp"
#include "match.hpp"
#include "tercet/tercet.hpp"

namespace tercet::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage =
    "usage: tercet_sift_quality [--device DEVICE]... FOLDER\n"
    "FOLDER has a folder for each sequence, with img1.png to img6.png and H1to2p to H1to6p.\n";

constexpr int kImages = 6;

struct Point {
  double x, y;

  friend auto operator<=>(const Point&, const Point&) = default;
};

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

class Homography {
 public:
  explicit Homography(const fs::path& path) {
    std::ifstream file(path);
    for (double& entry : entries_) file >> entry;
    if (!file) throw std::runtime_error(path.string() + " does not hold a 3x3 matrix");
  }

  Point operator()(Point point) const {
    const auto row = [&](int at) {
      return entries_[3 * at] * point.x + entries_[3 * at + 1] * point.y + entries_[3 * at + 2];
    };
    return {row(0) / row(2), row(1) / row(2)};
  }

 private:
  std::array<double, 9> entries_{};
};

struct HostFeatures {
  std::vector<Point> points;
  std::vector<float> scales, angles, responses;
  std::vector<std::uint8_t> descriptors;

  friend bool operator==(const HostFeatures&, const HostFeatures&) = default;
};

using Sequence = std::vector<HostFeatures>;

Sequence find_features(const fs::path& folder, Device device) {
  Sequence sequence;
  for (int image = 1; image <= kImages; ++image) {
    const Features found = sift(read_image(folder / fmt::format("img{}.png", image),
                                           {.mode = ImageMode::gray, .device = device}));
    const std::vector<float> xy = found.xy.to_vector<float>();
    std::vector<Point> points;
    for (std::size_t at = 0; at < xy.size(); at += 2) points.push_back({xy[at], xy[at + 1]});
    sequence.push_back({points, found.scale.to_vector<float>(), found.angle.to_vector<float>(),
                        found.response.to_vector<float>(),
                        found.descriptors.to_vector<std::uint8_t>()});
  }
  return sequence;
}

std::int64_t count_agreeing(const std::vector<Point>& points, std::vector<Point> others) {
  constexpr double kTolerance = 0.05;
  std::ranges::sort(others);
  return std::ranges::count_if(points, [&](Point point) {
    return std::any_of(std::ranges::lower_bound(others, point.x - kTolerance, {}, &Point::x),
                       std::ranges::upper_bound(others, point.x + kTolerance, {}, &Point::x),
                       [&](Point other) { return distance(point, other) <= kTolerance; });
  });
}

struct Score {
  std::int64_t features = 0;
  std::int64_t matches = 0;
  std::int64_t correct = 0;
  std::int64_t compared = 0;  // The features of the device or the CPU, whichever has more.
  std::int64_t agreeing = 0;
  bool has_same_bits = true;

  void add(const Score& other) {
    features += other.features;
    matches += other.matches;
    correct += other.correct;
    compared += other.compared;
    agreeing += other.agreeing;
    has_same_bits = has_same_bits && other.has_same_bits;
  }
};

Score score_sequence(const fs::path& folder, const Sequence& found, const Sequence& on_cpu) {
  Score score{.has_same_bits = found == on_cpu};
  for (int image = 0; image < kImages; ++image) {
    const std::vector<Point>& points = found[image].points;
    score.features += std::ssize(points);
    score.compared += std::max(std::ssize(points), std::ssize(on_cpu[image].points));
    score.agreeing += count_agreeing(points, on_cpu[image].points);
    if (image == 0) continue;

    const Homography truth(folder / fmt::format("H1to{}p", image + 1));
    const std::vector<std::int64_t> matches =
        match_descriptors(found[0].descriptors, found[image].descriptors);
    for (std::size_t query = 0; query < matches.size(); ++query) {
      if (matches[query] < 0) continue;
      ++score.matches;
      if (distance(truth(found[0].points[query]), points[matches[query]]) < 3) ++score.correct;
    }
  }
  return score;
}

void print_row(Device device, const std::string& sequence, const Score& score) {
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  fmt::print("{:<10}{:<10}{:>9}{:>9}{:>11.4f}{:>17.2f}%  {}\n", device.id(), sequence,
             score.features, score.correct, share(score.correct, score.matches),
             100 * share(score.agreeing, score.compared), score.has_same_bits ? "yes" : "no");
}

std::vector<fs::path> sequences_in(const fs::path& root) {
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(root)) {
    if (fs::exists(entry.path() / "img1.png")) folders.push_back(entry.path());
  }
  if (folders.empty()) throw std::runtime_error("no folder in " + root.string() + " has img1.png");
  std::ranges::sort(folders);
  return folders;
}

void report(const fs::path& root, const std::vector<Device>& devices) {
  const std::vector<fs::path> folders = sequences_in(root);
  std::vector<Sequence> on_cpu(folders.size());
  std::ranges::transform(folders, on_cpu.begin(),
                         [](const fs::path& folder) { return find_features(folder, "cpu"); });

  fmt::print("{:<10}{:<10}{:>9}{:>9}{:>11}{:>18}  {}\n", "device", "sequence", "features",
             "correct", "precision", "agree with cpu", "same bits");
  for (const Device device : devices) {
    Score total;
    for (std::size_t at = 0; at < folders.size(); ++at) {
      const Score score =
          score_sequence(folders[at], find_features(folders[at], device), on_cpu[at]);
      print_row(device, folders[at].filename(), score);
      total.add(score);
    }
    print_row(device, "total", total);
  }
}

}  // namespace
}  // namespace tercet::bench

int main(int argc, char** argv) {
  try {
    const auto arguments = tercet::bench::parse_arguments(argc, argv);
    if (!arguments || !arguments->path) {
      std::fputs(tercet::bench::kUsage, stderr);
      return 2;
    }
    tercet::bench::report(*arguments->path, arguments->devices);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tercet_sift_quality: %s\n", error.what());
    return 1;
  }
}

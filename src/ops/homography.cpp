// RANSAC in rounds. The device proposes and scores a batch of models and refines the few best, and
// the host decides from those whether another round is needed.
#include "ops/homography.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "backend/homography.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/nonzero.hpp"

namespace tercet::impl {
namespace {

constexpr int kSampleSize = 4;

// So many pairs tell a good model from a bad one, and bound the time of a search.
constexpr std::int64_t kMostSearchedPairs = 4096;

constexpr int kFirstBatch = 256, kLargestBatch = 8192, kLeaders = 8;

// A search ends once it expects to have drawn this many samples of inliers alone, which leaves a
// chance of e^-12 that it drew none, or when it has drawn the most samples.
constexpr double kCleanSamples = 12;
constexpr int kMostSamples = 1 << 18;

// How far each step of a refinement looks, in thresholds. A model of four noisy points strays with
// the distance from them, so it starts wide.
constexpr std::array kSearchReaches{4.f, 3.f, 2.f, 1.5f, 1.f, 1.f};
constexpr std::array kFinalReaches{1.f, 1.f, 1.f, 1.f, 1.f, 1.f};

// A model collapses the plane where it would squeeze its sample into so many thresholds. If all of
// b is hardly larger than that, as a unit square is, the limit is this share of its extent.
constexpr float kLeastSpread = 4, kLeastShare = 1.f / 8;

using Matrix = std::array<float, 9>;

void check_arguments(const Array& a, const Array& b, double threshold) {
  check_shape("points_a", a, {-1, 2}, "[N, 2]");
  check_shape("points_b", b, a.shape(), fmt::format("[{}, 2], as points_a is", a.shape()[0]));
  check_ordered("points_a", a);
  check_ordered("points_b", b);
  check_same_device("points_b", b, "points_a", a);
  if (a.shape()[0] > kMaxSide) {
    fail(Fault::value, "points_a has {} rows, past the limit of {}", a.shape()[0], kMaxSide);
  }
  const bool is_good = threshold > 0 && std::isfinite(static_cast<float>(threshold));
  if (!is_good) fail(Fault::value, "threshold must be positive and finite, not {}", threshold);
}

Dims model_shape(std::int64_t count) { return {count, sizeof(Model) / sizeof(std::int32_t)}; }

// The longer side of the box around the points of b.
float extent_of_b(const Array& pairs) {
  const std::size_t count = pairs.shape()[1];
  const auto values = to_vector<float>(pairs);
  const auto extent = [&](std::size_t row) {
    const auto [low, high] = std::ranges::minmax(std::span(values).subspan(row * count, count));
    return high - low;
  };
  return std::max(extent(2), extent(3));
}

// Refining does not aim at quite the same as the score does, so it may lower that a little. If it
// loses more, it has gone astray.
Model better_of(const Model& rough, const Model& refined) {
  return refined.score >= rough.score - rough.score / 32 ? refined : rough;
}

class Ransac {
 public:
  Ransac(const Array& a, const Array& b, float threshold, std::uint64_t seed)
      : a_(dense(a, DType::float32)),
        b_(dense(b, DType::float32)),
        threshold_(threshold),
        seed_(seed),
        kernels_(a.device().kernels().homography) {}

  Model fit() const {
    const Array rows = flat_nonzero(flags(Model{}));
    if (rows.size() < kSampleSize) return {};
    const Array searched = gather(rows, std::min(rows.size(), kMostSearchedPairs));
    const Model best = search(searched);
    if (best.support < kSampleSize) return {};

    const Array all = rows.size() > kMostSearchedPairs ? gather(rows, rows.size()) : searched;
    const Array list =
        from_host(std::as_bytes(std::span(&best, 1)), model_shape(1), DType::int32, device());
    return better_of(best, to_item<Model>(refine(list, all, kFinalReaches, searched)));
  }

  Array flags(const Model& model) const {
    Array result({a_.shape()[0]}, DType::bool_, device());
    Call call(device());
    kernels_.flag_pairs(call, call.read(a_), call.read(b_), model, call.write(result));
    return result;
  }

 private:
  Device& device() const { return a_.device(); }

  Array gather(const Array& rows, std::int64_t count) const {
    Array pairs({4, count}, DType::float32, device());
    Call call(device());
    kernels_.gather(call, call.read(a_), call.read(b_), call.read(rows), seed_, call.write(pairs));
    return pairs;
  }

  Array find_leaders(const Array& pairs, const Proposal& proposal, int batch) const {
    Array leaders(model_shape(kLeaders), DType::int32, device());
    Call call(device());
    const View models = call.scratch(model_shape(batch), DType::int32);
    kernels_.propose(call, call.read(pairs), proposal, models);
    kernels_.score(call, call.read(pairs), models);
    kernels_.pick(call, models, call.write(leaders));
    return leaders;
  }

  Array refine(const Array& rough, const Array& fitted, std::span<const float> reaches,
               const Array& scored) const {
    Array models = duplicate(rough);
    Call call(device());
    for (const float reach : reaches) {
      kernels_.refine(call, call.read(fitted), reach, call.write(models));
    }
    kernels_.score(call, call.read(scored), call.write(models));
    return models;
  }

  Model search(const Array& pairs) const {
    const float least_spread =
        std::min(kLeastSpread * threshold_, kLeastShare * extent_of_b(pairs));
    Model best{};
    int samples = 0;
    for (int first = 0, batch = kFirstBatch; samples < kMostSamples;
         first += batch, batch = std::min(2 * batch, kLargestBatch)) {
      const Array leaders = find_leaders(pairs, {seed_, first, threshold_, least_spread}, batch);
      const auto refined = to_vector<Model>(refine(leaders, pairs, kSearchReaches, pairs));
      const auto rough = to_vector<Model>(leaders);
      for (int at = 0; at < kLeaders; ++at) {
        const Model model = better_of(rough[at], refined[at]);
        if (model.support >= kSampleSize && model.score > best.score) best = model;
        samples += model.draws;
      }
      const double share = best.support / static_cast<double>(pairs.shape()[1]);
      if (samples * (share * share) * (share * share) >= kCleanSamples) break;
    }
    return best;
  }

  Array a_, b_;
  float threshold_;
  std::uint64_t seed_;
  const HomographyKernels& kernels_;
};

// Undoes the normalisation, and makes the last element 1 unless it is next to nothing.
Matrix matrix_of(const Model& model) {
  std::array<double, 9> h{};
  std::ranges::copy(model.h, h.begin());
  h[8] = 1;
  for (int row = 0; row < 9; row += 3) {
    h[row] *= model.a.scale;
    h[row + 1] *= model.a.scale;
    h[row + 2] -= h[row] * model.a.x + h[row + 1] * model.a.y;
  }
  for (int column = 0; column < 3; ++column) {
    h[column] = h[column] / model.b.scale + h[6 + column] * model.b.x;
    h[3 + column] = h[3 + column] / model.b.scale + h[6 + column] * model.b.y;
  }
  const double divisor = std::abs(h[8]) > 1e-9 ? h[8] : 1;
  Matrix matrix;
  std::ranges::transform(h, matrix.begin(),
                         [&](double element) { return static_cast<float>(element / divisor); });
  return matrix;
}

}  // namespace

std::vector<Array> find_homography(const Array& points_a, const Array& points_b, double threshold,
                                   std::uint64_t seed) {
  check_arguments(points_a, points_b, threshold);
  Device& device = points_a.device();
  const auto no_model = [&] {
    return std::vector{zeros({points_a.shape()[0]}, DType::bool_, device)};
  };
  if (points_a.shape()[0] < kSampleSize) return no_model();

  const Ransac ransac(points_a, points_b, static_cast<float>(threshold), seed);
  const Model model = ransac.fit();
  if (!is_model(&model)) return no_model();
  const Matrix matrix = matrix_of(model);
  if (!std::ranges::all_of(matrix, [](float x) { return std::isfinite(x); })) return no_model();
  return {ransac.flags(model),
          from_host(std::as_bytes(std::span(matrix)), {3, 3}, DType::float32, device)};
}

}  // namespace tercet::impl

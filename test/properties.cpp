// Seeded random chains of views, trees of expressions, and pairs of an op and its adjoint.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/view.hpp"
#include "support/device_test.hpp"
#include "support/roi.hpp"
#include "support/sampling.hpp"

namespace tercet::test {
namespace {

// An array, and what it should hold.
struct Twin {
  Array array;
  Tensor tensor;
};

Tensor with_shape(const Tensor& x, const Shape& shape) {
  std::vector<Index> sources(product(shape));
  for (Index at = 0; at < std::ssize(sources); ++at) sources[at] = at % x.size();
  return x.gather(shape, sources);
}

Twin random_view(const Twin& x, Random& random) {
  Shape shape = x.tensor.shape();
  const auto rank = static_cast<int>(shape.size());
  const auto axis = static_cast<int>(random.integer(0, rank - 1));
  const Index kind = random.integer(0, 3);
  if (kind == 0) {
    const Slice range{.start = random.integer(0, shape[axis] - 1),
                      .step = random.pick({-3, -1, -1, 1, 1, 2})};
    return {slice(x.array, axis, range), reference::slice(x.tensor, axis, range)};
  }
  if (kind == 1) {
    Shape axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    for (int at = 1; at < rank; ++at) std::swap(axes[at], axes[random.integer(0, at)]);
    return {permute_dims(x.array, axes), reference::permute_dims(x.tensor, axes)};
  }
  if (kind == 2 && rank < TERCET_MAX_NDIM) {
    shape.insert(shape.begin(), random.integer(1, 3));
    return {broadcast_to(x.array, shape), with_shape(x.tensor, shape)};
  }
  if (axis > 0 && random.one_in(2)) {
    shape[axis - 1] *= shape[axis];
    shape.erase(shape.begin() + axis);
  } else if (rank < TERCET_MAX_NDIM) {
    const Index factor = std::gcd(shape[axis], random.integer(2, 6));
    shape[axis] /= factor;
    shape.insert(shape.begin() + axis, factor);
  }
  return {reshape(x.array, shape), with_shape(x.tensor, shape)};
}

template <class Formula>
Twin combined(const Array& array, const Tensor& a, const Tensor& b, const Formula& formula) {
  Tensor result(a.shape(), a.dtype());
  for (Index at = 0; at < a.size(); ++at) {
    result.set(at, formula(static_cast<float>(a[at]), static_cast<float>(b[at])));
  }
  return {array, result};
}

// Only steps that every device rounds exactly. The operands are square in their last two axes.
Twin random_step(const Twin& a, const Twin& b, Random& random) {
  const Array &x = a.array, &y = b.array;
  const auto step = [&](const Array& array, float (*formula)(float, float)) {
    return combined(array, a.tensor, b.tensor, formula);
  };
  switch (random.integer(0, 7)) {
    case 0: return step(x + y, [](float p, float q) { return p + q; });
    case 1: return step(0.75 - x, [](float p, float /*q*/) { return 0.75f - p; });
    case 2:
      return step(clip(x * y, 0.125, 3),
                  [](float p, float q) { return std::clamp(p * q, 0.125f, 3.0f); });
    case 3: return step(where(x < y, x, -y), [](float p, float q) { return p < q ? p : -q; });
    case 4:
      return step(abs(x) - floor(y), [](float p, float q) { return std::abs(p) - std::floor(q); });
    case 5: return {matrix_transpose(x), reference::permute_dims(a.tensor, {0, 2, 1})};
    case 6: return {flip(x, 2), reference::slice(a.tensor, 2, {.step = -1})};
    default:
      return {broadcast_to(x[0], x.shape()),
              with_shape(reference::slice(a.tensor, 0, {0, 1}), x.shape())};
  }
}

class Property : public DeviceTest {
 protected:
  // PoCL compiles a kernel for each expression and for many geometries.
  static int rounds(int on_cpu, int on_gpu, int on_pocl) {
    if (is_cpu()) return on_cpu;
    return device().is_gpu() ? on_gpu : on_pocl;
  }

  // For y = op(x), <y, g> = <x, adjoint(g)>. Rounding moves a term by a few epsilons, and the
  // terms' errors add like noise; one misplaced term would move the sum by about its own size.
  void expect_adjoint(const char* name, const Tensor& y, const Tensor& x,
                      const std::function<Array(const Array&)>& adjoint) {
    const Tensor g = random.uniform(y.shape(), float32);
    const Tensor back = adjoint(upload(g));
    Number difference = 0, squares = 0;
    const auto add = [&](Number term) {
      difference += term;
      squares += term * term;
    };
    for (Index at = 0; at < y.size(); ++at) add(y[at] * g[at]);
    for (Index at = 0; at < x.size(); ++at) add(-x[at] * back[at]);
    EXPECT_LE(std::abs(difference), 1e-4 * std::sqrt(squares)) << name;
  }

  void expect_adjoint_windows(const Array& x) {
    const Shape shape = x.shape();
    const Size2 plane{shape[2], shape[3]}, size{random.integer(2, 4), random.integer(2, 4)};
    const Size2 stride{random.integer(1, 3), random.integer(1, 3)};
    const Index padding = random.integer(0, 1);
    const bool ceil_mode = random.one_in(2);
    const UnwrapOptions rows{.window = size,
                             .stride = stride,
                             .padding = padding,
                             .dilation = 1,
                             .ceil_mode = ceil_mode};
    const UnfoldOptions columns{.kernel_size = size,
                                .stride = stride,
                                .padding = padding,
                                .dilation = 1,
                                .ceil_mode = ceil_mode};
    const MaxPoolOptions most{.kernel_size = size,
                              .stride = stride,
                              .padding = padding,
                              .dilation = 1,
                              .ceil_mode = ceil_mode};
    const AvgPoolOptions average{.kernel_size = size,
                                 .stride = stride,
                                 .padding = padding,
                                 .ceil_mode = ceil_mode,
                                 .count_include_pad = random.one_in(2)};
    const MaxPoolResult maxima = max_pool2d_with_argmax(x, most);
    expect_adjoint("unwrap", unwrap(x, rows), x,
                   [&](const Array& g) { return wrap(g, plane, rows); });
    expect_adjoint("unfold", unfold(x, columns), x,
                   [&](const Array& g) { return fold(g, plane, columns); });
    expect_adjoint("max_pool2d", maxima.values, x, [&](const Array& g) {
      return max_pool2d_backward(g, maxima.indices, shape, most);
    });
    expect_adjoint("avg_pool2d", avg_pool2d(x, average), x,
                   [&](const Array& g) { return avg_pool2d_backward(g, shape, average); });
  }

  void expect_adjoint_scaling(const Array& x) {
    const Shape shape = x.shape();
    const Size2 size{random.integer(1, 40), random.integer(1, 40)};
    const auto mode = static_cast<Interpolation>(random.integer(0, 2));
    const bool is_smooth = mode != Interpolation::nearest;
    const ResizeOptions options{mode, is_smooth && random.one_in(2), is_smooth && random.one_in(2)};
    const MaxPoolResult maxima = adaptive_max_pool2d_with_argmax(x, size);
    expect_adjoint("resize", resize(x, size, options), x,
                   [&](const Array& g) { return resize_backward(g, shape, options); });
    expect_adjoint("adaptive_avg_pool2d", adaptive_avg_pool2d(x, size), x,
                   [&](const Array& g) { return adaptive_avg_pool2d_backward(g, shape); });
    expect_adjoint("adaptive_max_pool2d", maxima.values, x, [&](const Array& g) {
      return adaptive_max_pool2d_backward(g, maxima.indices, shape);
    });
  }

  void expect_adjoint_points(const Array& x) {
    const Shape shape = x.shape();
    const Size2 size{random.integer(1, 9), random.integer(1, 9)};
    const Array rois = upload(random_rois(random, random.integer(1, 30), shape));
    const RoiAlignOptions align{.output_size = size,
                                .spatial_scale = 1,
                                .sampling_ratio = random.integer(-1, 3),
                                .aligned = random.one_in(2)};
    const RoiPoolResult maxima = roi_pool(x, rois, {.output_size = size});
    expect_adjoint("roi_align", roi_align(x, rois, align), x,
                   [&](const Array& g) { return roi_align_backward(g, rois, shape, align); });
    expect_adjoint("roi_pool", maxima.values, x, [&](const Array& g) {
      return roi_pool_backward(g, rois, maxima.argmax, shape);
    });

    const std::vector<GridSampleOptions> every = all_sample_options();
    const GridSampleOptions options = every[random.integer(0, std::ssize(every) - 1)];
    const Array theta = upload(random.uniform({shape[0], 2, 3}, float32));
    const Array grid = affine_grid(theta, shape);
    expect_adjoint("affine_grid", grid, theta,
                   [&](const Array& g) { return affine_grid_backward(g); });
    expect_adjoint("grid_sample", grid_sample(x, grid, options), x, [&](const Array& g) {
      return grid_sample_backward(g, x, grid, options).grad_x;
    });
    expect_adjoint(
        "spatial_transformer", spatial_transformer(x, theta, shape), x,
        [&](const Array& g) { return spatial_transformer_backward(g, x, theta).grad_x; });
  }
};
TERCET_DEVICE_SUITE(Property);

TEST_P(Property, AChainOfViewsShowsWhatCopiesWouldHold) {
  for (int round = 0; round < rounds(300, 300, 60); ++round) {
    const Shape shape{random.integer(1, 6), random.pick({3, 8, 36}), random.pick({1, 12, 40})};
    const Tensor start = random.bits(shape, std::array{uint8, int16, float32}[round % 3]);
    Twin x{upload(start), start};
    for (int step = 0; step < 8; ++step) {
      x = random_view(x, random);
      ASSERT_TRUE(identical(x.array, x.tensor)) << "round " << round << ", step " << step;
    }
  }
}

TEST_P(Property, ATreeOfExpressionsGivesWhatSingleStepsWould) {
  for (int round = 0; round < rounds(200, 6, 1); ++round) {
    const Index side = random.integer(1, 20);
    std::vector<Twin> values;
    for (int input = 0; input < 3; ++input) {
      const Tensor tensor = random.uniform({2, side, side}, float32);
      values.push_back({upload(tensor), tensor});
    }
    for (int step = 0; step < (round % 5 == 4 ? 60 : 12); ++step) {
      const Twin& other = values[random.integer(0, std::ssize(values) - 1)];
      values.push_back(random_step(values.back(), other, random));
    }
    EXPECT_TRUE(identical(values.back().array, values.back().tensor)) << "round " << round;
  }
}

TEST_P(Property, EachBackwardPassIsTheAdjointOfItsForwardPass) {
  for (int round = 0; round < rounds(60, 30, 2); ++round) {
    const Shape shape{random.integer(1, 2), random.pick({1, 3, 17}), random.integer(4, 30),
                      random.integer(4, 40)};
    SCOPED_TRACE(testing::Message() << "round " << round << ", " << to_string(shape));
    Array x = upload(random.uniform(shape, float32));
    if (round % 2 == 1) x = moveaxis(ascontiguousarray(moveaxis(x, 1, 3)), 3, 1);
    expect_adjoint_windows(x);
    expect_adjoint_scaling(x);
    expect_adjoint_points(x);
  }
}

}  // namespace
}  // namespace tercet::test

#include "support/tour.hpp"

#include "support/features.hpp"
#include "support/roi.hpp"

namespace tercet::test {
namespace {

using Stops = std::vector<Stop>;

// Each backward pass takes its forward pass's result for a gradient.
Stops window_stops(const Array& x, const Array& weight) {
  const Shape shape = x.shape();
  const Size2 plane{shape[2], shape[3]};
  const MaxPoolOptions most{.kernel_size = 3, .stride = 2, .padding = 1};
  const AvgPoolOptions average{.kernel_size = 3, .stride = 2, .padding = 1};
  return {
      {"unwrap",
       [=]() -> Arrays { return {wrap(unwrap(x, {.window = 3}), plane, {.window = 3})}; }},
      {"unfold",
       [=]() -> Arrays {
         return {fold(unfold(x, {.kernel_size = 3}), plane, {.kernel_size = 3})};
       }},
      {"conv2d", [=]() -> Arrays { return {conv2d(x, weight, {.padding = 1})}; }},
      {"gaussian_blur", [=]() -> Arrays { return {gaussian_blur(x, 1.5)}; }},
      {"max_pool2d",
       [=]() -> Arrays {
         const auto [values, indices] = max_pool2d_with_argmax(x, most);
         return {max_pool2d_backward(values, indices, shape, most),
                 max_unpool2d(values, indices, plane)};
       }},
      {"avg_pool2d",
       [=]() -> Arrays { return {avg_pool2d_backward(avg_pool2d(x, average), shape, average)}; }},
      {"adaptive pooling",
       [=]() -> Arrays { return {adaptive_max_pool2d(x, 2), adaptive_avg_pool2d(x, 1)}; }},
      {"resize", [=]() -> Arrays { return {resize_backward(resize(x, {5, 9}), shape)}; }},
  };
}

Stops point_stops(const Array& x, const Array& rois, const Array& theta) {
  const Shape shape = x.shape();
  return {
      {"roi_pool",
       [=]() -> Arrays {
         const auto [values, argmax] = roi_pool(x, rois, {.output_size = 3});
         return {roi_pool_backward(values, rois, argmax, shape)};
       }},
      {"roi_align",
       [=]() -> Arrays {
         return {roi_align_backward(roi_align(x, rois, {.output_size = 3}), rois, shape)};
       }},
      {"nms", [=]() -> Arrays { return {nms(slice(rois, 1, {1}), rois[{Slice{}, 1}], 0.3)}; }},
      {"grid_sample",
       [=]() -> Arrays {
         const Array grid = affine_grid(theta, shape);
         const auto [grad_x, grad_grid] = grid_sample_backward(grid_sample(x, grid), x, grid);
         return {grad_x, affine_grid_backward(grad_grid)};
       }},
      {"spatial_transformer",
       [=]() -> Arrays {
         const auto [grad_x, grad_theta] =
             spatial_transformer_backward(spatial_transformer(x, theta, shape), x, theta);
         return {grad_x, grad_theta};
       }},
  };
}

Stops feature_stops(const Array& gray, const Array& descriptors, const Array& points) {
  return {
      {"sift", [=] { return to_arrays(sift(gray)); }},
      {"match",
       [=]() -> Arrays {
         const auto [pairs, distance] =
             match(descriptors, flip(descriptors, 0), {.cross_check = true});
         return {pairs, distance};
       }},
      {"find_homography",
       [=]() -> Arrays {
         const auto [matrix, inliers] = find_homography(points, points + 1);
         return {warp_perspective(gray, matrix.value(), 9), inliers};
       }},
  };
}

Stops array_stops(const Array& x, const Array& rows) {
  return {
      {"expression", [=]() -> Arrays { return {where(x > 0, x * x, x + 1)}; }},
      {"copy", [=]() -> Arrays { return {ascontiguousarray(astype(flip(x), float16))}; }},
      {"arrange", [=]() -> Arrays { return {concat({x, x}, 1), pad(x, 1), roll(x, 1)}; }},
      {"take", [=]() -> Arrays { return {take(x, rows, {.axis = 2}), x[x > 0]}; }},
      {"set",
       [=]() -> Arrays {
         Array changed = x;
         changed.set({ellipsis, rows}, 7);
         return {changed};
       }},
      {"reduce", [=]() -> Arrays { return {sum(x), var(x, {.axis = 1}), argmax(x, {.axis = 3})}; }},
      {"scan", [=]() -> Arrays { return {cumulative_sum(reshape(x, {-1}))}; }},
      {"sort", [=]() -> Arrays { return {argsort(x), top_k(x, 2).values, unique_values(x)}; }},
      {"matmul", [=]() -> Arrays { return {matmul(x, matrix_transpose(x))}; }},
      {"random",
       [=]() -> Arrays { return {random::normal(x.shape(), {.seed = 1, .device = x.device()})}; }},
  };
}

}  // namespace

Tour plan_tour(Random& random, const Shape& images, Device device, bool is_channels_last) {
  Tour tour;
  const auto input = [&](const Tensor& tensor) {
    return tour.inputs.emplace_back(tensor.on(device));
  };
  const Shape stored{images[0], images[2], images[3], images[1]};
  const Array x = is_channels_last ? moveaxis(input(random.uniform(stored, float32)), 3, 1)
                                   : input(random.uniform(images, float32));
  const Array weight = input(random.uniform({6, images[1], 3, 3}, float32));
  const Array rois = input(random_rois(random, images[2], images));
  const Array theta = input(random.uniform({images[0], 2, 3}, float32));
  const Array gray = input(lattice(20 + images[3]));
  const Array descriptors = input(random.pixels({images[3], 128}, uint8));
  const Array points = input(random.uniform({5 + images[2], 2}, float32, 0, 100));
  const Array rows = input({{3}, int64, {2, 0, 2}});
  for (const Stops& stops : {window_stops(x, weight), point_stops(x, rois, theta),
                             feature_stops(gray, descriptors, points), array_stops(x, rows)}) {
    tour.stops.insert(tour.stops.end(), stops.begin(), stops.end());
  }
  return tour;
}

}  // namespace tercet::test

#include "workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tercet/tercet.hpp"

namespace tercet::bench {
namespace {

using Arrays = std::vector<Array>;

std::int64_t batch_for(Device device) { return device.is_gpu() ? 64 : 4; }

Shape feature_maps(std::int64_t batch, std::int64_t side) { return {batch, 64, side, side}; }

Shape frames(Device device, std::int64_t channels, Size2 size) {
  return {std::max<std::int64_t>(batch_for(device) / 8, 1), channels, size.height, size.width};
}

Shape video_frames(Device device) { return frames(device, 3, {1080, 1920}); }

// Uniform in 0..1, and different at each call.
Array noise(const Shape& shape, Device device, DType dtype = float32) {
  static std::uint64_t seed = 0;
  return random::uniform(shape, {.seed = ++seed, .dtype = dtype, .device = device});
}

// Turns spread evenly up to 0.6 radians, to either side by turns.
Array rotations(std::int64_t count, Device device) {
  std::vector<float> matrices;
  for (std::int64_t image = 0; image < count; ++image) {
    const float angle = (image % 2 == 0 ? 0.6F : -0.6F) * (image + 0.5F) / count;
    matrices.insert(matrices.end(),
                    {std::cos(angle), -std::sin(angle), 0, std::sin(angle), std::cos(angle), 0});
  }
  return asarray(matrices, {count, 2, 3}, device);
}

// Each takes 5 to 50% of the image's side.
Array boxes(std::int64_t count, const Shape& image, Device device) {
  std::mt19937 engine;
  const auto draw = [&](float low, float high) {
    return std::uniform_real_distribution(low, high)(engine);
  };
  std::vector<float> rows;
  for (std::int64_t box = 0; box < count; ++box) {
    const float width = draw(0.05, 0.5) * image[3];
    const float height = draw(0.05, 0.5) * image[2];
    const float left = draw(0, image[3] - width);
    const float top = draw(0, image[2] - height);
    rows.insert(rows.end(),
                {static_cast<float>(box % image[0]), left, top, left + width, top + height});
  }
  return asarray(rows, {count, 5}, device);
}

std::int64_t bytes_of(const Arrays& arrays) {
  std::int64_t bytes = 0;
  for (const Array& array : arrays) bytes += array.size() * dtype_size(array.dtype());
  return bytes;
}

std::string describe(const Array& x) {
  return fmt::format("{} {}", fmt::join(x.shape(), "x"), dtype_name(x.dtype()));
}

// An op must read each input and write each output once.
Job make_job(const Arrays& inputs, const std::function<Arrays()>& op) {
  return {[op] { eval(op()); }, bytes_of(inputs) + bytes_of(op()), describe(inputs.front())};
}

template <class Options>
Job windows_3x3(Array (*op)(const Array&, const Options&), Device device) {
  const Array x = noise(feature_maps(batch_for(device) / 2, 56), device);
  return make_job({x}, [=] { return Arrays{op(x, {3, 1, 1})}; });
}

template <class Options>
Job windows_8x8(Array (*op)(const Array&, const Options&), Device device) {
  const Array x = noise(frames(device, 1, 1024), device);
  return make_job({x}, [=] { return Arrays{op(x, {8, 4})}; });
}

constexpr MaxPoolOptions kPooling{.kernel_size = 3, .stride = 2, .padding = 1};

Job pooling(Device device) {
  const Array x = noise(feature_maps(batch_for(device), 112), device);
  return make_job({x}, [=] { return Arrays{max_pool2d(x, kPooling)}; });
}

Job pooling_with_argmax(DType dtype, Device device) {
  const Array x = noise(feature_maps(batch_for(device), 112), device, dtype);
  return make_job({x}, [=] {
    const auto [values, indices] = max_pool2d_with_argmax(x, kPooling);
    return Arrays{values, indices};
  });
}

Job region_pooling(Device device) {
  const Array x = noise({2, 256, 50, 68}, device);
  const Array rois = boxes(device.is_gpu() ? 1000 : 100, x.shape(), device);
  return make_job({x, rois}, [=] {
    const auto [values, argmax] = roi_pool(x, rois, {.output_size = 7});
    return Arrays{values, argmax};
  });
}

Job sampling(const Shape& shape, Device device) {
  const Array x = noise(shape, device);
  const Array grid = affine_grid(rotations(shape[0], device), shape);
  return make_job({x, grid}, [=] { return Arrays{grid_sample(x, grid)}; });
}

Job sampling_backward(const Shape& shape, Device device) {
  const Array x = noise(shape, device);
  const Array grad = noise(shape, device);
  const Array grid = affine_grid(rotations(shape[0], device), shape);
  return make_job({x, grad, grid}, [=] {
    const auto [grad_x, grad_grid] = grid_sample_backward(grad, x, grid);
    return Arrays{grad_x, grad_grid};
  });
}

Job grid_making(Device device) {
  const Shape size = video_frames(device);
  const Array theta = rotations(size[0], device);
  Job job = make_job({theta}, [=] { return Arrays{affine_grid(theta, size)}; });
  job.input += fmt::format(" to {}x{}", size[2], size[3]);
  return job;
}

Job blurring(Device device) {
  const Array x = noise(video_frames(device), device);
  return make_job({x}, [=] { return Arrays{gaussian_blur(x, 2)}; });
}

Array long_vector(Device device) { return noise({device.is_gpu() ? 1 << 26 : 1 << 23}, device); }

Array large_matrix(Device device) {
  const std::int64_t side = device.is_gpu() ? 8192 : 2048;
  return noise({side, side}, device);
}

// A workload of one input and one output.
Workload applying(const std::string& name, Array (*make_input)(Device), Array (*op)(const Array&)) {
  return {name, [=](Device device) {
            const Array x = make_input(device);
            return make_job({x}, [=] { return Arrays{op(x)}; });
          }};
}

Job fusing(Device device) {
  const Array a = long_vector(device), b = long_vector(device), d = long_vector(device);
  return make_job({a, b, d}, [=] { return Arrays{sqrt(a * a + b * b) * exp(-d * d) + 1}; });
}

Job normalising(Device device) {
  const Array x = astype(255 * noise(video_frames(device), device), uint8);
  const Array centre = noise({3, 1, 1}, device), spread = noise({3, 1, 1}, device);
  eval(x);
  return make_job({x}, [=] { return Arrays{(x / 255 - centre) / spread}; });
}

Job taking_rows(Device device) {
  const Array x = large_matrix(device);
  const std::int64_t rows = x.shape()[0];
  const Array indices = random::integers({rows}, {.high = rows, .seed = 0, .device = device});
  return make_job({x}, [=] { return Arrays{take(x, indices, {.axis = 0})}; });
}

Job multiplying(Device device) {
  const std::int64_t side = device.is_gpu() ? 4096 : 1024;
  const Array a = noise({side, side}, device), b = noise({side, side}, device);
  return make_job({a, b}, [=] { return Arrays{matmul(a, b)}; });
}

Job convolving(Device device) {
  const Array x = noise(feature_maps(batch_for(device) / 2, 56), device);
  const Array weight = noise({64, 64, 3, 3}, device);
  return make_job({x, weight}, [=] { return Arrays{conv2d(x, weight, {.padding = 1})}; });
}

Job drawing(Device device) {
  Job job = make_job({zeros({}, float32, device)}, [=] { return Arrays{long_vector(device)}; });
  job.input = describe(long_vector(device));
  return job;
}

Job finding_features(const std::filesystem::path& photo, Device device) {
  const Array image = read_image(photo, {.mode = ImageMode::gray, .device = device});
  // The pyramid's traffic dwarfs the rest. It has six float32 levels of the doubled image and a
  // third as much again in its higher octaves. Each is written, read by the next blur, and
  // searched.
  const std::int64_t pyramid_bytes = 6 * 4 * (4 * image.size()) * 4 / 3;
  return {[=] { sift(image); }, 3 * pyramid_bytes,
          fmt::format("{}, {} features", describe(image), sift(image).size())};
}

}  // namespace

std::vector<Workload> workloads(const std::filesystem::path& photo) {
  const auto maps = [](Device device) { return feature_maps(batch_for(device) / 2, 112); };
  return {
      {"unfold_3x3", [](Device on) { return windows_3x3(unfold, on); }},
      {"unfold_8x8", [](Device on) { return windows_8x8(unfold, on); }},
      {"unwrap_3x3", [](Device on) { return windows_3x3(unwrap, on); }},
      {"unwrap_8x8", [](Device on) { return windows_8x8(unwrap, on); }},
      {"max_pool_argmax", [](Device on) { return pooling_with_argmax(float32, on); }},
      {"max_pool_argmax_float16", [](Device on) { return pooling_with_argmax(float16, on); }},
      {"max_pool", pooling},
      {"roi_pool", region_pooling},
      {"grid_sample_maps", [=](Device on) { return sampling(maps(on), on); }},
      {"grid_sample_maps_backward", [=](Device on) { return sampling_backward(maps(on), on); }},
      {"grid_sample_1080p", [](Device on) { return sampling(video_frames(on), on); }},
      {"grid_sample_1080p_backward",
       [](Device on) { return sampling_backward(video_frames(on), on); }},
      {"affine_grid", grid_making},
      {"gaussian_blur", blurring},
      {"expression", fusing},
      {"normalise_uint8", normalising},
      applying("cast_to_float16", long_vector, [](const Array& x) { return astype(x, float16); }),
      applying("sum", long_vector, [](const Array& x) { return sum(x); }),
      applying("column_sums", large_matrix, [](const Array& x) { return sum(x, {.axis = 0}); }),
      applying("row_argmax", large_matrix, [](const Array& x) { return argmax(x, {.axis = 1}); }),
      applying("cumulative_sum", long_vector, [](const Array& x) { return cumulative_sum(x); }),
      applying("sort", long_vector, [](const Array& x) { return sort(x); }),
      applying("transpose", large_matrix,
               [](const Array& x) { return ascontiguousarray(matrix_transpose(x)); }),
      {"take_rows", taking_rows},
      {"matmul", multiplying},
      {"conv2d", convolving},
      {"random_uniform", drawing},
      {"sift", [=](Device on) { return finding_features(photo, on); }},
  };
}

Job plain_copy(std::int64_t bytes, Device device) {
  const Array source = noise({bytes / 2 / std::int64_t{sizeof(float)}}, device);
  // The call holds the only reference, so the copy goes into this very memory.
  return {[source, target = empty(source.shape(), float32, device)]() mutable {
            copy_into(target, source);
          },
          bytes, describe(source)};
}

}  // namespace tercet::bench

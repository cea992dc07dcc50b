// Homographies on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "point.hpp"
#include "tercet/array.hpp"

namespace tercet::cli {

// Stands for the point (x / w, y / w).
struct Ray {
  double x, y, w;
};

// Its sign counts: a point in front of both cameras gets a positive w.
struct Transform {
  std::array<double, 9> entries;

  double at(std::size_t row, std::size_t column) const { return entries[row % 3 * 3 + column % 3]; }

  double cofactor(std::size_t row, std::size_t column) const {
    return at(row + 1, column + 1) * at(row + 2, column + 2) -
           at(row + 1, column + 2) * at(row + 2, column + 1);
  }

  double determinant() const {
    return at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
  }

  Ray ray(Point point) const {
    const auto row = [&](std::size_t y) {
      return at(y, 0) * point.x + at(y, 1) * point.y + at(y, 2);
    };
    return {.x = row(0), .y = row(1), .w = row(2)};
  }

  Point operator()(Point point) const {
    const auto [x, y, w] = ray(point);
    return {.x = static_cast<float>(x / w), .y = static_cast<float>(y / w)};
  }
};

inline Transform translation(double x, double y) { return {{1, 0, x, 0, 1, y, 0, 0, 1}}; }
inline Transform scaling(double factor) { return {{factor, 0, 0, 0, factor, 0, 0, 0, 1}}; }

// First b, then a.
inline Transform operator*(const Transform& a, const Transform& b) {
  Transform product{};
  for (std::size_t at = 0; at < 9; ++at) {
    for (std::size_t k = 0; k < 3; ++k) product.entries[at] += a.at(at / 3, k) * b.at(k, at);
  }
  return product;
}

inline Transform inverse(const Transform& transform) {
  Transform result{};
  for (std::size_t at = 0; at < 9; ++at) {
    result.entries[at] = transform.cofactor(at % 3, at / 3) / transform.determinant();
  }
  return result;
}

// Between a Transform and [3, 3] float32.
inline Transform transform_of(const Array& matrix) {
  Transform transform{};
  std::ranges::copy(matrix.to_vector<float>(), transform.entries.begin());
  return transform;
}

inline Array matrix_of(const Transform& transform, Device device) {
  return asarray(std::vector<float>(transform.entries.begin(), transform.entries.end()), {3, 3},
                 device);
}

// The centres of an image's corner pixels, in order around it.
inline std::array<Point, 4> corners_of(Size2 size) {
  const auto right = static_cast<float>(size.width - 1);
  const auto bottom = static_cast<float>(size.height - 1);
  return {{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
}

}  // namespace tercet::cli

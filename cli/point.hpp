#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "tercet/array.hpp"

namespace tercet::cli {

// Pixel centres lie on integers, and y points down.
struct Point {
  float x, y;
};

inline Point operator+(Point a, Point b) { return {.x = a.x + b.x, .y = a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {.x = a.x - b.x, .y = a.y - b.y}; }
inline Point operator*(float factor, Point a) { return {.x = factor * a.x, .y = factor * a.y}; }
inline float dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline float length(Point a) { return std::sqrt(dot(a, a)); }

// From [N, 2] float32.
inline std::vector<Point> points_of(const Array& xy) {
  std::vector<Point> points(xy.shape().front());
  xy.to_host(std::as_writable_bytes(std::span(points)));
  return points;
}

}  // namespace tercet::cli

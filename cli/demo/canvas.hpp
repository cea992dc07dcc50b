#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "demo/point.hpp"
#include "tercet/array.hpp"

namespace tercet::cli {

using Color = std::array<std::uint8_t, 3>;

struct Pen {
  Color color;
  float width;
  float opacity;
};

// An RGB picture on the host, with smooth strokes that may run off its edges.
class Canvas {
 public:
  // From [3, H, W] uint8.
  explicit Canvas(const Array& picture);

  void draw_circle(Point centre, float radius, const Pen& pen);
  void draw_line(Point from, Point to, const Pen& pen);

  // [3, H, W] uint8 on the CPU.
  Array picture() const;

 private:
  // Inks the pixels near a shape that lies between two corners, by their distance from it.
  template <class Distance>
  void stroke(Point low, Point high, const Pen& pen, const Distance& distance);

  Size2 size_;
  std::vector<std::uint8_t> planes_;
};

}  // namespace tercet::cli

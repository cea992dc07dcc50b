#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "point.hpp"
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
  // Inks the pixels near a shape that lies between two rows, by their distance from it. `extent`
  // gives the least and greatest x of the shape within some reach of a row.
  template <class Distance, class Extent>
  void stroke(float low, float high, const Pen& pen, const Distance& distance,
              const Extent& extent);

  Size2 size_;
  std::vector<std::uint8_t> planes_;
};

}  // namespace tercet::cli

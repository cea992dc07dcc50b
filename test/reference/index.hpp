// NumPy's indexing, one element at a time.
#pragma once

#include <variant>
#include <vector>

#include "support/tensor.hpp"
#include "tercet/index.hpp"

namespace tercet::test::reference {

using Key = std::variant<Index, Slice, NewAxis, Ellipsis, Tensor>;

// For each element of x[keys], its row-major position in an x of this shape.
struct Places {
  Shape shape;
  std::vector<Index> positions;
};

Places places_of(const Shape& shape, const std::vector<Key>& keys);

}  // namespace tercet::test::reference

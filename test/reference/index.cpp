#include "reference/index.hpp"

#include <algorithm>

#include "reference/view.hpp"

namespace tercet::test::reference {
namespace {

// What a subscript adds to the position, for each of its own elements.
struct Term {
  Shape shape;
  std::vector<Index> offsets;
};

Index stride_after(const Shape& shape, std::size_t axes) {
  return product(Shape(shape.begin() + static_cast<Index>(axes), shape.end()));
}

Term scaled(const Tensor& indices, Index extent, Index stride) {
  Term term{indices.shape(), {}};
  for (const Number index : indices.numbers()) {
    term.offsets.push_back(static_cast<Index>(index < 0 ? index + extent : index) * stride);
  }
  return term;
}

Index broadcast_offset(const Term& term, const Shape& shape, Index position) {
  Index own = 0, stride = 1;
  for (std::size_t back = 1; back <= term.shape.size(); ++back) {
    const Index extent = term.shape[term.shape.size() - back];
    own += position % shape[shape.size() - back] % extent * stride;
    position /= shape[shape.size() - back];
    stride *= extent;
  }
  return term.offsets[own];
}

Term broadcast_sum(const Term& a, const Term& b) {
  Term sum{a.shape.size() > b.shape.size() ? a.shape : b.shape, {}};
  for (const Shape& shape : {a.shape, b.shape}) {
    const std::size_t added = sum.shape.size() - shape.size();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 1) sum.shape[added + axis] = shape[axis];
    }
  }
  for (Index at = 0; at < product(sum.shape); ++at) {
    sum.offsets.push_back(broadcast_offset(a, sum.shape, at) + broadcast_offset(b, sum.shape, at));
  }
  return sum;
}

std::size_t axes_of(const Key& key) {
  if (const auto* tensor = std::get_if<Tensor>(&key)) return tensor->dtype() == bool_ ? tensor->shape().size() : 1;
  return std::holds_alternative<Index>(key) || std::holds_alternative<Slice>(key) ? 1 : 0;
}

Term index_term(const Shape& shape, std::size_t axis, const Key& key) {
  const Index stride = stride_after(shape, axis + axes_of(key));
  if (const auto* index = std::get_if<Index>(&key)) return scaled({{}, int64, {Number(*index)}}, shape[axis], stride);
  const auto& tensor = std::get<Tensor>(key);
  if (tensor.dtype() != bool_) return scaled(tensor, shape[axis], stride);
  Term term;
  for (Index at = 0; at < tensor.size(); ++at) {
    if (tensor[at] != 0) term.offsets.push_back(at * stride);
  }
  term.shape = {std::ssize(term.offsets)};
  return term;
}

}  // namespace

Places places_of(const Shape& shape, const std::vector<Key>& keys) {
  std::size_t axis = 0, spare = shape.size();
  for (const Key& key : keys) spare -= axes_of(key);

  std::vector<Term> terms;
  const auto add_slice = [&](const Slice& range) {
    const Tensor chosen = slice(Tensor::counting({shape[axis]}, int64), 0, range);
    terms.push_back(scaled(chosen, 0, stride_after(shape, ++axis)));
  };
  Term indexed{{}, {0}};
  std::vector<std::size_t> index_keys;
  Index place = 0;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (const auto* range = std::get_if<Slice>(&keys[at])) {
      add_slice(*range);
    } else if (std::holds_alternative<NewAxis>(keys[at])) {
      terms.push_back({{1}, {0}});
    } else if (std::holds_alternative<Ellipsis>(keys[at])) {
      for (; spare > 0; --spare) add_slice({});
    } else {
      indexed = broadcast_sum(indexed, index_term(shape, axis, keys[at]));
      axis += axes_of(keys[at]);
      index_keys.push_back(at);
      place = at - index_keys.front() + 1 == index_keys.size() ? std::ssize(terms) : 0;
    }
  }
  for (; spare > 0; --spare) add_slice({});
  terms.insert(terms.begin() + place, indexed);

  Places places{{}, {0}};
  for (const Term& term : terms) {
    places.shape.insert(places.shape.end(), term.shape.begin(), term.shape.end());
    std::vector<Index> longer;
    for (const Index outer : places.positions) {
      for (const Index inner : term.offsets) longer.push_back(outer + inner);
    }
    places.positions = longer;
  }
  return places;
}

}  // namespace tercet::test::reference

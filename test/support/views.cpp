#include "support/views.hpp"

#include <algorithm>
#include <numeric>

namespace tercet::test {
namespace {

// Lays the elements `step` apart from `offset` on, with poison all around them.
Array spread(const Tensor& tensor, Index offset, Index step, Device device) {
  const Index end = offset + tensor.size() * step;
  Tensor storage({end + offset}, tensor.dtype());
  std::ranges::fill(storage.bytes(), kPoison);
  const auto width = static_cast<Index>(dtype_size(tensor.dtype()));
  for (Index at = 0, count = tensor.size(); at < count; ++at) {
    std::ranges::copy(tensor.element(at), storage.bytes().begin() + (offset + at * step) * width);
  }
  return reshape(slice(storage.on(device), 0, {offset, end, step}), tensor.shape());
}

// The same array, with its axes in memory in the given order.
Array stored_as(const Array& x, const Shape& order) {
  Shape inverse(order.size());
  for (int axis = 0; axis < x.ndim(); ++axis) inverse[order[axis]] = axis;
  return permute_dims(ascontiguousarray(permute_dims(x, order)), inverse);
}

Array flipped(Array x) {
  for (int axis = 0; axis < x.ndim(); ++axis) x = slice(x, axis, {.step = -1});
  return x;
}

Array repeated_along(const Array& x, int axis) {
  return broadcast_to(slice(x, axis, {.start = -1}), x.shape());
}

void expect_same_as_plain(const Arrays& inputs, const Op& op) {
  Arrays plain;
  for (const Array& input : inputs) plain.push_back(Tensor(input).on(input.device()));
  const Arrays actual = op(inputs);
  const Arrays expected = op(plain);
  for (std::size_t output = 0; output < expected.size(); ++output) {
    EXPECT_TRUE(identical(actual[output], expected[output])) << "output " << output;
  }
}

void expect_empty_batch(Arrays inputs, const std::vector<int>& batched, const Op& op) {
  const Arrays full = op(inputs);
  for (const int input : batched) inputs[input] = slice(inputs[input], 0, {.stop = 0});
  const Arrays outputs = op(inputs);
  for (std::size_t output = 0; output < full.size(); ++output) {
    Shape shape = full[output].shape();
    shape[0] = 0;
    EXPECT_TRUE(identical(outputs[output], Tensor(shape, full[output].dtype())))
        << "output " << output << " of an empty batch";
    EXPECT_EQ(outputs[output].device(), full[output].device());
  }
}

}  // namespace

std::vector<NamedView> views_of(const Tensor& tensor, Device device) {
  const Array x = tensor.on(device);
  Shape backwards(x.ndim());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  Shape channels_last(backwards.rbegin(), backwards.rend());
  if (x.ndim() >= 3) {
    std::rotate(channels_last.end() - 3, channels_last.end() - 2, channels_last.end());
  }
  return {{"offset by 1", spread(tensor, 1, 1, device)},
          {"offset by 7", spread(tensor, 7, 1, device)},
          {"stepped", spread(tensor, 3, 2, device)},
          {"transposed", stored_as(x, backwards)},
          {"channels last", stored_as(x, channels_last)},
          {"reversed", flipped(ascontiguousarray(flipped(x)))},
          {"broadcast first axis", repeated_along(x, 0)},
          {"broadcast last axis", repeated_along(x, -1)}};
}

void expect_same_on_views(Device device, const std::vector<Tensor>& inputs,
                          const std::vector<int>& batched, const Op& op) {
  Arrays plain;
  std::vector<std::vector<NamedView>> views;
  for (const Tensor& input : inputs) {
    plain.push_back(input.on(device));
    views.push_back(views_of(input, device));
  }
  for (std::size_t kind = 0; kind < views.front().size(); ++kind) {
    SCOPED_TRACE(views.front()[kind].name);
    Arrays all;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      SCOPED_TRACE("input " + std::to_string(input));
      Arrays one = plain;
      one[input] = all.emplace_back(views[input][kind].array);
      expect_same_as_plain(one, op);
    }
    if (inputs.size() > 1) expect_same_as_plain(all, op);
  }
  if (!batched.empty()) expect_empty_batch(plain, batched, op);
}

}  // namespace tercet::test

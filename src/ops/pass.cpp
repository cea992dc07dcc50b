#include "ops/pass.hpp"

#include <algorithm>
#include <atomic>

#include "backend/expression.hpp"
#include "core/call.hpp"
#include "ops/copy.hpp"
#include "ops/merge.hpp"

namespace tercet::impl {
namespace {

// Three passes of this length and a further step can still be numbered by a StepNumber.
constexpr int kMaxSteps = 64;

template <class Item, class Matches>
StepNumber find_or_add(std::vector<Item>& items, const Item& item, const Matches& matches) {
  const auto position = std::ranges::find_if(items, matches) - items.begin();
  if (position == std::ssize(items)) items.push_back(item);
  return static_cast<StepNumber>(position);
}

}  // namespace

bool Pass::is_uniform() const {
  return inputs_.empty() && std::ranges::count(steps_, Step::Kind::position, &Step::kind) == 0;
}

bool Pass::is_within_bounds() const {
  return length() <= kMaxSteps && std::ssize(inputs_) <= max_inputs(shape_.rank()) &&
         std::ssize(constants_) <= kMaxConstants;
}

StepNumber Pass::add(const Step& step) {
  return find_or_add(steps_, step, [&](const Step& known) { return known == step; });
}

StepNumber Pass::add_input(const Array& array) {
  const StepNumber input = find_or_add(inputs_, array, [&](const Array& known) {
    return known.shares_storage_with(array) && known.layout() == array.layout();
  });
  return add({.kind = Step::Kind::input, .operands = {input}, .dtype = array.dtype()});
}

StepNumber Pass::add_constant(ElementBytes value, DType dtype) {
  static std::atomic<std::uint64_t> origins = 0;
  return add({origins.fetch_add(1, std::memory_order_relaxed), value}, dtype);
}

StepNumber Pass::add(const Constant& constant, DType dtype) {
  const StepNumber number = find_or_add(
      constants_, constant, [&](const Constant& known) { return known.origin == constant.origin; });
  return add({.kind = Step::Kind::constant, .operands = {number}, .dtype = dtype});
}

StepNumber Pass::add_all(const Pass& other) {
  std::array<StepNumber, kMaxSteps> moved_to{};
  steps_.reserve(steps_.size() + other.steps_.size() + 2);
  for (int at = 0; at < other.length(); ++at) {
    Step step = other.steps_[at];
    if (step.kind == Step::Kind::input) {
      moved_to[at] = add_input(other.inputs_[step.operands[0]]);
    } else if (step.kind == Step::Kind::constant) {
      moved_to[at] = add(other.constants_[step.operands[0]], step.dtype);
    } else {
      for (StepNumber& operand : std::span(step.operands).first(step.arity())) {
        operand = moved_to[operand];
      }
      moved_to[at] = add(step);
    }
  }
  return moved_to[other.length() - 1];
}

// A constant, or a cast of an input.
Array Pass::run_without_compiler() const {
  if (!inputs_.empty()) return reshape(astype(inputs_[0], steps_.back().dtype), shape_);
  Array result(shape_, steps_[0].dtype, *device_);
  Call call(*device_);
  call.kernels().expression.fill(call, call.write(result), constants_[0].value);
  return result;
}

std::vector<Array> Pass::run(std::span<const StepNumber> results) const {
  const bool is_constant = length() == 1 && !constants_.empty();
  const bool is_cast = length() == 2 && !inputs_.empty() && steps_[1].kind == Step::Kind::cast;
  if (results.size() == 1 && (is_constant || is_cast)) return {run_without_compiler()};

  Call call(*device_);
  std::vector<View> inputs;
  inputs.reserve(inputs_.size());
  for (const Array& input : inputs_) {
    inputs.push_back(call.read(input.with_layout(input.layout().broadcast(shape_))));
  }
  std::vector<ElementBytes> constants(constants_.size());
  std::ranges::transform(constants_, constants.begin(), &Constant::value);
  std::vector<Array> arrays;
  std::vector<View> outputs;
  for (const StepNumber result : results) {
    outputs.push_back(call.write(arrays.emplace_back(shape_, steps_[result].result(), *device_)));
  }
  const std::shared_ptr<const Bytecode> code = lower(steps_, results);
  call.kernels().expression.evaluate(
      call, {*code, merge_axes(shape_, inputs, 1), inputs, constants, outputs});
  return arrays;
}

}  // namespace tercet::impl

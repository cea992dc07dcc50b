#include "ops/pass.hpp"

#include <algorithm>
#include <atomic>

#include "backend/expression.hpp"
#include "core/call.hpp"
#include "ops/copy.hpp"
#include "ops/merge.hpp"
#include "ops/shape.hpp"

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

bool Pass::needs_compiler() const {
  return std::ranges::any_of(steps_, [](const Step& step) {
    return step.kind == Step::Kind::call || step.kind == Step::Kind::position;
  });
}

std::int64_t Pass::bytes_held() const {
  std::int64_t bytes = 0;
  for (auto input = inputs_.begin(); input != inputs_.end(); ++input) {
    const auto is_same = [&](const Array& other) { return other.shares_storage_with(*input); };
    if (std::none_of(inputs_.begin(), input, is_same)) bytes += input->bytes_held();
  }
  return bytes;
}

// One step's operands are always allowed. Further inputs may be held by nothing else, so they must
// not fill the device.
bool Pass::is_within_bounds() const {
  const bool is_light = inputs_.size() <= 3 || bytes_held() <= device_->hardware().total_memory / 8;
  return length() <= kMaxSteps && std::ssize(inputs_) <= max_inputs(shape_.rank()) &&
         std::ssize(constants_) <= kMaxConstants && is_light;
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

Array Pass::run_without_compiler() const {
  Array result = inputs_.empty() ? Array(shape_, steps_[0].dtype, *device_) : inputs_[0];
  if (inputs_.empty()) {
    Call call(*device_);
    call.kernels().expression.fill(call, call.write(result), constants_[0].value);
  }
  for (const Step& step : steps_) result = astype(result, step.dtype);
  return result;
}

std::vector<Array> Pass::run(std::span<const StepNumber> results) const {
  if (!needs_compiler()) return {run_without_compiler()};

  Call call(*device_);
  std::vector<View> inputs;
  inputs.reserve(inputs_.size());
  for (const Array& input : inputs_) {
    inputs.push_back(call.read(broadcast_to(input, shape_)));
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

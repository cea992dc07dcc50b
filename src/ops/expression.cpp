#include "ops/expression.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "backend/expression.hpp"
#include "core/fail.hpp"
#include "ops/pass.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// How many passes this thread has run, plus one.
thread_local std::uint64_t current_round = 1;

std::vector<Array> run(const Pass& pass, std::span<const StepNumber> results) {
  ++current_round;
  return pass.run(results);
}

// Its value is the last step of its pass. Inputs are never pending, so nothing here recurses.
class Expression final : public Recipe {
 public:
  explicit Expression(Pass pass) : pass_(std::move(pass)) {}

  const Pass& pass() const { return pass_; }

  Array compute() const override {
    const auto last = static_cast<StepNumber>(pass_.length() - 1);
    return run(pass_, {&last, 1}).front();
  }

  // Notes a use. A value that is used again after work has run, as in a loop, is better stored than
  // computed each time.
  bool is_reused() const {
    std::uint64_t first = 0;
    return !first_used_.compare_exchange_strong(first, current_round) && first != current_round;
  }

 private:
  Pass pass_;
  mutable std::atomic<std::uint64_t> first_used_ = 0;
};

std::shared_ptr<const Expression> expression_of(const Array& array) {
  return std::static_pointer_cast<const Expression>(array.recipe());
}

Array pending(Pass pass, DType dtype) {
  const Dims shape = pass.shape();
  Device& device = pass.device();
  if (checked_size(shape) == 0) return {shape, dtype, device};
  const auto expression = std::make_shared<Expression>(std::move(pass));
  Array result(shape, dtype, device, expression);
  for (const Array& input : expression->pass().inputs()) input.add_reader(result);
  return result;
}

// Whether a view has the pass's elements where the pass has them, leading axes of one aside.
bool shows_all_of(const Pass& pass, const Array& view) {
  const Dims &own = pass.shape(), &shown = view.shape();
  return view.layout().is_contiguous() && view.size() == own.product() &&
         own.rank() <= shown.rank() && std::equal(own.begin(), own.end(), shown.end() - own.rank());
}

// A view or a broadcast of a pending array has to be computed first, unless it is uniform.
StepNumber add_operand(Pass& pass, const Array& operand) {
  if (const std::shared_ptr<const Expression> expression = expression_of(operand)) {
    const Pass& own = expression->pass();
    const bool is_aligned = operand.size() == pass.shape().product() && shows_all_of(own, operand);
    if (own.is_uniform() || (is_aligned && !expression->is_reused())) return pass.add_all(own);
    operand.evaluate();
  }
  return pass.add_input(operand);
}

// The axes by falling stride. Those with an extent of 1 stay where they are.
Dims order_in_memory(const Layout& layout) {
  Dims order;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) order.push_back(axis);
  const auto stride = [&](int at) { return std::abs(layout.strides[static_cast<int>(order[at])]); };
  for (int later = 1; later < order.rank(); ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      const bool may_swap = layout.shape[earlier] > 1 && layout.shape[later] > 1;
      if (may_swap && stride(earlier) < stride(later)) std::swap(order[earlier], order[later]);
    }
  }
  return order;
}

// The order that all operands have which are neither broadcast nor uniform, unless it is row-major.
std::optional<Dims> shared_order(std::span<const Array> operands, const Dims& shape) {
  std::optional<Dims> shared;
  for (const Array& operand : operands) {
    if (operand.size() != shape.product() || operand.layout().is_broadcast()) continue;
    const std::shared_ptr<const Expression> expression = expression_of(operand);
    if (expression && expression->pass().is_uniform()) continue;
    if (operand.layout().is_contiguous()) return std::nullopt;
    const Dims order = order_in_memory(operand.layout().broadcast(shape));
    if (std::ranges::is_sorted(order) || order != shared.value_or(order)) return std::nullopt;
    shared = order;
  }
  return shared;
}

int pending_length(const Array& array) {
  const std::shared_ptr<const Expression> expression = expression_of(array);
  return expression ? expression->pass().length() : 0;
}

Array combine_row_major(Step step, std::span<const Array> operands, const Dims& shape) {
  Device& device = operands.front().device();
  while (true) {
    Pass pass(shape, device);
    for (std::size_t at = 0; at < operands.size(); ++at) {
      step.operands[at] = add_operand(pass, operands[at]);
    }
    pass.add(step);
    if (pass.is_within_bounds()) {
      Array result = pending(std::move(pass), step.result());
      // No pending array ever reads external memory, which may have changed by the time it runs.
      if (!is_fusing() || std::ranges::any_of(operands, &Array::is_external)) result.evaluate();
      return result;
    }
    std::ranges::max_element(operands, {}, pending_length)->evaluate();
  }
}

// Takes the first array, and those after it that fit into its pass, out of the list.
void evaluate_first(std::vector<Array>& arrays) {
  std::optional<Pass> pass;
  std::vector<Array> chosen;
  std::vector<StepNumber> results;
  std::erase_if(arrays, [&](const Array& array) {
    const std::shared_ptr<const Expression> expression = expression_of(array);
    const auto is_same = [&](const Array& other) { return other.shares_storage_with(array); };
    if (!expression || std::ranges::any_of(chosen, is_same)) return true;
    const Pass& own = expression->pass();
    if (!own.needs_compiler()) {
      array.evaluate();
      return true;
    }
    Pass joint = pass.value_or(Pass(own.shape(), own.device()));
    if (joint.shape() != own.shape() || &joint.device() != &own.device()) return false;
    const StepNumber result = joint.add_all(own);
    if (!joint.is_within_bounds() || std::ssize(results) == kMaxOutputs) return false;
    pass = std::move(joint);
    chosen.push_back(array);
    results.push_back(result);
    return true;
  });
  if (!pass) return;
  const std::vector<Array> computed = run(*pass, results);
  for (std::size_t at = 0; at < chosen.size(); ++at) chosen[at].settle(computed[at]);
}

std::atomic<bool>& fusion_switch() {
  static std::atomic<bool> is_on = [] {
    const char* setting = std::getenv("TERCET_FUSION");
    const std::string_view text = setting == nullptr || *setting == '\0' ? "1" : setting;
    if (text != "0" && text != "1")
      fail(Fault::value, "TERCET_FUSION is '{}', but must be 0 or 1", text);
    return text == "1";
  }();
  return is_on;
}

}  // namespace

Array constant(ElementBytes value, const Dims& shape, DType dtype, Device& device) {
  Pass pass(shape, device);
  pass.add_constant(value, dtype);
  return pending(std::move(pass), dtype);
}

Array positions(std::int64_t count, Device& device) {
  Pass pass({count}, device);
  pass.add({.kind = Step::Kind::position, .dtype = DType::int64});
  return pending(std::move(pass), DType::int64);
}

Array combine(Step step, std::span<const Array> operands, const Dims& shape) {
  Device& device = operands.front().device();
  device.check_supports(step.dtype);
  if (checked_size(shape) == 0) return {shape, step.result(), device};
  const std::optional<Dims> order = shared_order(operands, shape);
  if (!order) return combine_row_major(step, operands, shape);

  // Passes know only row-major order, so this one gets its axes as they lie in memory.
  std::vector<Array> turned;
  turned.reserve(operands.size());
  for (const Array& operand : operands) {
    turned.push_back(operand.with_layout(operand.layout().broadcast(shape).permuted(*order)));
  }
  Dims back = *order;
  for (int axis = 0; axis < back.rank(); ++axis) back[static_cast<int>((*order)[axis])] = axis;
  return permute_dims(combine_row_major(step, turned, turned.front().shape()), back);
}

void evaluate(std::span<const Array> arrays) {
  if (arrays.size() == 1) return arrays.front().evaluate();
  // Each pass tries all that wait, so the time grows with the square of their number.
  constexpr std::size_t kMostWaiting = 64;
  for (std::size_t first = 0; first < arrays.size(); first += kMostWaiting) {
    const std::span group = arrays.subspan(first, std::min(kMostWaiting, arrays.size() - first));
    std::vector<Array> waiting(group.begin(), group.end());
    while (!waiting.empty()) evaluate_first(waiting);
  }
}

bool is_fusing() { return fusion_switch().load(std::memory_order_relaxed); }
void set_fusing(bool is_on) { fusion_switch().store(is_on, std::memory_order_relaxed); }

}  // namespace tercet::impl

#include "formula/lower.hpp"

#include <pthread.h>

#include <string>
#include <type_traits>
#include <vector>

#include "base/recent_cache.hpp"
#include "formula/complex.hpp"

namespace tercet::impl {
namespace formula {
namespace {

using Operands = std::array<Value, 3>;

template <Kinds kinds, class Formula>
Value write_out(const Formula& formula, const Operands& operands, DType dtype) {
  if constexpr ((kinds & kComplex) != 0) {
    const auto parts = [](Value z) {
      return !z.is_number() && is(z.dtype(), kComplex) ? split(z) : Pair{z, 0};
    };
    if (is(dtype, kComplex)) {
      return joined(formula(parts(operands[0]), parts(operands[1]), parts(operands[2])));
    }
  }
  return formula(operands[0], operands[1], operands[2]);
}

Value write_out(Function function, const Operands& operands, DType dtype) {
  switch (function) {
#define TERCET_ROW(name, arity, kinds, rule, formula)                             \
  case Function::name:                                                            \
    return write_out<kinds>([&]([[maybe_unused]] auto a, [[maybe_unused]] auto b, \
                                [[maybe_unused]] auto c) { return formula; },     \
                            operands, dtype);
    TERCET_FUNCTIONS(TERCET_ROW)
#undef TERCET_ROW
  }
  throw Error(Fault::runtime, "no such function");
}

// Between steps, a value of a narrow dtype is held in the type in which it is computed with.
Value widened(Value a) {
  if (size_of(a.dtype()) >= 4) return a;
  return convert(a, is(a.dtype(), kReal) ? DType::float32 : DType::int32);
}

Value truth_of(Value a) {
  if (is(a.dtype(), kComplex)) return split(a) != split(a).like(0);
  const bool is_truth = a.opcode() >= Opcode::equal && a.opcode() <= Opcode::less_equal;
  return is_truth ? a : a != 0;
}

Value rounded_to(Value a, DType dtype) {
  if (dtype == DType::bool_) return convert(truth_of(a), DType::int32);
  if (!is(dtype, kComplex)) return widened(convert(a, dtype));
  const Pair z = is(a.dtype(), kComplex) ? split(a) : Pair{a, a.like(0)};
  return joined({convert(z.x, part_of(dtype)), convert(z.y, part_of(dtype))});
}

class Lowering {
 public:
  explicit Lowering(std::span<const Step> steps) : steps_(steps) {
    for (const Step& step : steps) values_.push_back(value_of(step));
  }

  // Leaves out what no result needs, such as the unused half of a formula.
  Bytecode finish(std::span<const StepNumber> results) {
    Bytecode bytecode;
    for (const StepNumber step : results) {
      bytecode.results.push_back(convert(values_[step], steps_[step].result()).index());
    }
    std::vector<bool> is_needed(code_.size());
    for (const int result : bytecode.results) is_needed[result] = true;
    for (auto at = std::ssize(code_) - 1; at >= 0; --at) {
      for (const int operand : code_[at].operands) {
        if (is_needed[at] && operand != kNoOperand) is_needed[operand] = true;
      }
    }
    std::vector<int> moved_to(code_.size());
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (!is_needed[at]) continue;
      moved_to[at] = static_cast<int>(bytecode.instructions.size());
      for (int& operand : bytecode.instructions.emplace_back(code_[at]).operands) {
        if (operand != kNoOperand) operand = moved_to[operand];
      }
    }
    for (int& result : bytecode.results) result = moved_to[result];
    return bytecode;
  }

 private:
  Value value_of(const Step& step) {
    switch (step.kind) {
      case Step::Kind::input: return leaf(Opcode::input, step);
      case Step::Kind::constant: return leaf(Opcode::constant, step);
      case Step::Kind::position: return leaf(Opcode::position, step);
      case Step::Kind::cast: return operand(step.operands[0], step.dtype);
      default: return call(step);
    }
  }

  Value leaf(Opcode opcode, const Step& step) {
    return widened({code_, {.opcode = opcode, .dtype = step.dtype, .immediate = step.operands[0]}});
  }

  Value operand(StepNumber step, DType dtype) {
    return steps_[step].result() == dtype ? values_[step] : rounded_to(values_[step], dtype);
  }

  Value call(const Step& step) {
    Operands operands{0, 0, 0};
    for (int at = 0; at < step.arity(); ++at) {
      const bool is_condition = at == 0 && about(step.function).rule == Rule::selection;
      operands[at] = operand(step.operands[at], is_condition ? DType::bool_ : step.dtype);
    }
    return rounded_to(write_out(step.function, operands, step.dtype), step.result());
  }

  std::span<const Step> steps_;
  std::vector<Value> values_;
  Code code_;
};

RecentCache<Bytecode>& recent_bytecode() {
  static auto* const cache = [] {
    static auto* const made = new RecentCache<Bytecode>;
    const auto unlock = [] { made->mutex().unlock(); };
    pthread_atfork([] { made->mutex().lock(); }, unlock, unlock);
    return made;
  }();
  return *cache;
}

}  // namespace
}  // namespace formula

std::shared_ptr<const Bytecode> lower(std::span<const Step> steps,
                                      std::span<const StepNumber> results) {
  static_assert(std::has_unique_object_representations_v<Step>);
  std::string key(1, static_cast<char>(results.size()));
  key.append(results.begin(), results.end());
  key.append(reinterpret_cast<const char*>(steps.data()), steps.size_bytes());
  return formula::recent_bytecode().find_or_make(key, [&] {
    Bytecode bytecode = formula::Lowering(steps).finish(results);
    bytecode.key = key;
    return bytecode;
  });
}

}  // namespace tercet::impl

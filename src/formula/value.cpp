#include "formula/value.hpp"

#include <algorithm>
#include <string_view>

#include "backend/portable/prelude.h"

namespace tercet::impl::formula {
namespace {

std::uint64_t bits_of(double number, DType dtype) {
  if (dtype == DType::float64) return double_bits(number);
  if (dtype == DType::float32) return float_bits(static_cast<float>(number));
  const auto integer = static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
  return size_of(dtype) == 8 ? integer : static_cast<std::uint32_t>(integer);
}

Value operate(Opcode opcode, bool /*gives_truth*/, Value a) {
  return Value::emit(opcode, a.dtype(), {a});
}

Value operate(Opcode opcode, bool gives_truth, Value a, Value b) {
  const Value typed = a.is_number() ? b : a;
  return Value::emit(opcode, gives_truth ? truth_for(typed.dtype()) : typed.dtype(),
                     {typed.like(a), typed.like(b)});
}

Value operate(Opcode opcode, bool /*gives_truth*/, Value a, Value b, Value c) {
  const Value typed = a.is_number() ? b : a;
  return Value::emit(opcode, typed.dtype(),
                     {typed.like(a), typed.like(b), convert(c, truth_for(typed.dtype()))});
}

}  // namespace

Value::Value(Code& code, const Instruction& instruction)
    : code_(&code), index_(static_cast<int>(std::ranges::find(code, instruction) - code.begin())) {
  if (index_ == std::ssize(code)) code.push_back(instruction);
}

Value Value::operand(int position) const {
  return {*code_, (*code_)[instruction().operands[position]]};
}

Value Value::like(const Value& other) const {
  if (!other.is_number()) return other;
  return {
      *code_,
      {.opcode = Opcode::literal, .dtype = dtype(), .immediate = bits_of(other.number_, dtype())}};
}

Value Value::emit(Opcode opcode, DType dtype, std::initializer_list<Value> operands) {
  Instruction instruction{opcode, dtype};
  std::ranges::transform(operands, instruction.operands.begin(), &Value::index);
  return {*operands.begin()->code_, instruction};
}

#define TERCET_ARGUMENTS_1 a
#define TERCET_ARGUMENTS_2 a, b
#define TERCET_ARGUMENTS_3 a, b, c
#define TERCET_EXACT_ROW(name, arity, kinds, result, code)                                        \
  Value name(TERCET_PARAMETERS_##arity) {                                                         \
    return operate(Opcode::name, std::string_view(#result) == "Truth", TERCET_ARGUMENTS_##arity); \
  }
#define TERCET_LIBRARY_ROW(name, arity) TERCET_EXACT_ROW(name, arity, kReal, T, )
TERCET_EXACT_INSTRUCTIONS(TERCET_EXACT_ROW)
TERCET_LIBRARY_INSTRUCTIONS(TERCET_LIBRARY_ROW)
#undef TERCET_EXACT_ROW
#undef TERCET_LIBRARY_ROW

Value convert(Value a, DType dtype) {
  if (a.dtype() == dtype) return a;
  // Widening a narrow value loses nothing, so narrowing it again would change nothing.
  if (a.opcode() == Opcode::convert && a.operand(0).dtype() == dtype && size_of(dtype) < 4 &&
      size_of(a.dtype()) >= 4 && is(dtype, kReal) == is(a.dtype(), kReal)) {
    return a.operand(0);
  }
  return Value::emit(Opcode::convert, dtype, {a});
}

Value bit_cast(Value a, DType dtype) {
  return a.dtype() == dtype ? a : Value::emit(Opcode::bit_cast, dtype, {a});
}

Value choose(Value condition, Value if_true, Value if_false) {
  return either(if_true, if_false, condition);
}

}  // namespace tercet::impl::formula

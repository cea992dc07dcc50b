// Formulas are ordinary C++ over Values. Running one computes nothing: it writes bytecode.
#pragma once

#include <initializer_list>
#include <vector>

#include "backend/bytecode.hpp"

namespace tercet::impl::formula {

using Code = std::vector<Instruction>;

// The result of an instruction, or a plain number, which takes the dtype of the Value beside it.
class Value {
 public:
  Value(double number) : number_(number) {}

  // Adds the instruction, unless the code has it already.
  Value(Code& code, const Instruction& instruction);

  bool is_number() const { return code_ == nullptr; }
  int index() const { return index_; }
  DType dtype() const { return instruction().dtype; }
  Opcode opcode() const { return instruction().opcode; }
  bool is_integer() const { return is(dtype(), kInteger); }
  Value operand(int position) const;

  // Gives a plain number this value's dtype.
  Value like(const Value& other) const;

  // An instruction on operands that are not plain numbers.
  static Value emit(Opcode opcode, DType dtype, std::initializer_list<Value> operands);

 private:
  const Instruction& instruction() const { return (*code_)[index_]; }

  Code* code_ = nullptr;
  int index_ = kNoOperand;
  double number_ = 0;
};

// Each instruction is a function of its name. The operands have one dtype.
#define TERCET_PARAMETERS_1 Value a
#define TERCET_PARAMETERS_2 Value a, Value b
#define TERCET_PARAMETERS_3 Value a, Value b, Value c
#define TERCET_EXACT_ROW(name, arity, kinds, result, code) Value name(TERCET_PARAMETERS_##arity);
#define TERCET_LIBRARY_ROW(name, arity) Value name(TERCET_PARAMETERS_##arity);
TERCET_EXACT_INSTRUCTIONS(TERCET_EXACT_ROW)
TERCET_LIBRARY_INSTRUCTIONS(TERCET_LIBRARY_ROW)
#undef TERCET_EXACT_ROW
#undef TERCET_LIBRARY_ROW

Value convert(Value a, DType dtype);
Value bit_cast(Value a, DType dtype);

// Both sides are computed. The condition is a Truth of any width.
Value choose(Value condition, Value if_true, Value if_false);

inline Value operator-(Value a) { return negate(a); }
inline Value operator+(Value a, Value b) { return add(a, b); }
inline Value operator-(Value a, Value b) { return subtract(a, b); }
inline Value operator*(Value a, Value b) { return multiply(a, b); }
inline Value operator/(Value a, Value b) { return divide(a, b); }
inline Value operator&(Value a, Value b) { return bit_and(a, b); }
inline Value operator|(Value a, Value b) { return bit_or(a, b); }
inline Value operator^(Value a, Value b) { return bit_xor(a, b); }
inline Value operator==(Value a, Value b) { return equal(a, b); }
inline Value operator!=(Value a, Value b) { return not_equal(a, b); }
inline Value operator<(Value a, Value b) { return less(a, b); }
inline Value operator>(Value a, Value b) { return less(b, a); }
inline Value operator<=(Value a, Value b) { return less_equal(a, b); }
inline Value operator>=(Value a, Value b) { return less_equal(b, a); }
inline Value operator!(Value a) { return equal(a, 0); }

}  // namespace tercet::impl::formula

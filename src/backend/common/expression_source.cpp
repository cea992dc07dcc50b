// Bytecode as source: a small function for each kind of instruction, and a kernel that calls them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <string_view>

#include "backend/common/encoding.hpp"
#include "backend/common/expression.hpp"

namespace tercet::impl {

extern const char* const kExpressionSource;

namespace {

std::string_view type_of(DType dtype) {
  constexpr std::array kSignedTypes{"signed char", "short", "int32_t", "int64_t"};
  constexpr std::array kUnsignedTypes{"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  const int width = std::countr_zero(static_cast<unsigned>(size_of(dtype)));
  switch (dtype) {
    case DType::float32: return "float";
    case DType::float64: return "double";
    case DType::complex64: return "float2";
    case DType::complex128: return "double2";
    default: return (is(dtype, kSigned) ? kSignedTypes : kUnsignedTypes).at(width);
  }
}

std::string_view word_of(std::int64_t bytes) {
  return bytes == 16 ? "uint4" : type_of(integer_of_size(bytes, false));
}

// Between a value that is not complex and a uint64_t that holds its bits.
std::string from_bits(DType dtype, std::string_view bits) {
  if (dtype == DType::float32) return fmt::format("bits_float((uint32_t)({}))", bits);
  if (dtype == DType::float64) return fmt::format("bits_double({})", bits);
  return fmt::format("({})({})", type_of(dtype), bits);
}

std::string to_bits(DType dtype, std::string_view value) {
  if (dtype == DType::float32) return fmt::format("float_bits({})", value);
  if (dtype == DType::float64) return fmt::format("double_bits({})", value);
  return fmt::format("({}){}", word_of(size_of(dtype)), value);
}

std::string conversion(DType from, DType to) {
  const auto is_half = [](DType dtype) { return is(dtype, kReal) && size_of(dtype) == 2; };
  if (from == DType::float16 && to == DType::float32) return "widen_half(a)";
  if (from == DType::float32 && to == DType::float16) return "narrow_half(a)";
  if (from == DType::bfloat16 && to == DType::float32) return "bfloat16_to_float(a)";
  if (from == DType::float32 && to == DType::bfloat16) return "float_to_bfloat16(a)";
  if (!is_half(from) && !is_half(to) && (!is(from, kReal) || !is(to, kInteger))) {
    return to == DType::bool_ ? "a != 0" : fmt::format("({})a", type_of(to));
  }
  return from_bits(
      to, fmt::format("encode(decode(low_bits({}), {}, {}), {}, {}).low", to_bits(from, "a"),
                      size_of(from), encoding_of(from), size_of(to), encoding_of(to)));
}

struct Operation {
  std::string_view name;
  std::string code;
};

// `from` is the dtype of the first operand.
Operation operation_of(Opcode opcode, DType from, DType to) {
  switch (opcode) {
#define TERCET_EXACT_ROW(name, arity, kinds, result, code) \
  case Opcode::name: return {#name, #code};
#define TERCET_LIBRARY_ROW(name, arity) \
  case Opcode::name: return {#name, std::string(#name) + ((arity) == 1 ? "(a)" : "(a, b)")};
    TERCET_EXACT_INSTRUCTIONS(TERCET_EXACT_ROW)
    TERCET_LIBRARY_INSTRUCTIONS(TERCET_LIBRARY_ROW)
#undef TERCET_EXACT_ROW
#undef TERCET_LIBRARY_ROW
    case Opcode::bit_cast: return {"bit_cast", from_bits(to, to_bits(from, "a"))};
    case Opcode::real_part: return {"real_part", "a.x"};
    case Opcode::imaginary_part: return {"imaginary_part", "a.y"};
    case Opcode::make_complex: return {"make_complex", fmt::format("PAIR({}, a, b)", type_of(to))};
    default: return {"convert", conversion(from, to)};
  }
}

std::string constant_value(DType dtype, std::uint64_t number) {
  const std::string low = fmt::format("arguments.constants[{}]", 2 * number);
  if (!is(dtype, kComplex)) return from_bits(dtype, low);
  const std::string high = dtype == DType::complex64
                               ? low + " >> 32"
                               : fmt::format("arguments.constants[{}]", 2 * number + 1);
  return fmt::format("PAIR({}, {}, {})", type_of(dtype), from_bits(part_of(dtype), low),
                     from_bits(part_of(dtype), high));
}

class Writer {
 public:
  Writer(const Bytecode& code, const Variant& variant) : code_(code), variant_(variant) {}

  std::string source() {
    std::string parameters, loads, steps, stores;
    for (std::size_t input = 0; input < variant_.inputs.size(); ++input) {
      const DType dtype = input_dtype(input);
      parameters +=
          fmt::format("TERCET_GLOBAL const {}* RESTRICT input{}, ", type_of(dtype), input);
      loads += load(input, dtype);
    }
    for (std::size_t at = 0; at < code_.instructions.size(); ++at) {
      const Instruction& instruction = code_.instructions[at];
      steps += fmt::format("      const {} v{} = {};\n", type_of(instruction.dtype), at,
                           value_of(instruction));
    }
    for (std::size_t output = 0; output < code_.results.size(); ++output) {
      const DType dtype = code_.instructions[code_.results[output]].dtype;
      parameters += fmt::format("TERCET_GLOBAL {}* RESTRICT output{}, ", type_of(dtype), output);
      loads += declare_pack(fmt::format("out{}", output), dtype);
      steps += fmt::format("      out{}.lanes[lane] = v{};\n", output, code_.results[output]);
      stores += fmt::format("    STORE(out{0}, {1}, output{0});\n", output, pack_word(dtype));
    }
    return fmt::format(
        "#define LANES {}\n#define RANK {}\n#define INPUTS {}\n#define CONSTANTS {}\n"
        "#define IS_NARROW {:d}\n{}\n{}\n"
        "KERNEL evaluate({}const Arguments arguments) {{\n"
        "  FOR_EACH_PACK(first) {{\n{}    FOR_EACH_LANE {{\n{}    }}\n{}  }}\n}}\n",
        variant_.lanes, variant_.rank, variant_.inputs.size(), variant_.constants,
        variant_.is_narrow, kExpressionSource, functions_, parameters, loads, steps, stores);
  }

 private:
  // An input that no result needs has left the code, and any type will do for it.
  DType input_dtype(std::uint64_t input) const {
    for (const Instruction& instruction : code_.instructions) {
      if (instruction.opcode == Opcode::input && instruction.immediate == input) {
        return instruction.dtype;
      }
    }
    return DType::uint8;
  }

  std::string_view pack_word(DType dtype) const { return word_of(variant_.lanes * size_of(dtype)); }

  std::string declare_pack(std::string_view name, DType dtype) const {
    return fmt::format("    union {{ {} word; {} lanes[LANES]; }} {};\n", pack_word(dtype),
                       type_of(dtype), name);
  }

  std::string load(std::size_t input, DType dtype) const {
    constexpr std::array kWays{"DENSE", "ROW", "ONE", "EACH"};
    return declare_pack(fmt::format("in{}", input), dtype) +
           fmt::format("    LOAD_{0}(in{1}, {2}, START(input{1}, {1}), {1});\n",
                       kWays.at(static_cast<int>(variant_.inputs[input])), input, pack_word(dtype));
  }

  std::string value_of(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::input: return fmt::format("in{}.lanes[lane]", instruction.immediate);
      case Opcode::constant: return constant_value(instruction.dtype, instruction.immediate);
      case Opcode::literal:
        return from_bits(instruction.dtype, fmt::format("{:#x}UL", instruction.immediate));
      case Opcode::position: return "first + lane";
      default: return call(instruction);
    }
  }

  std::string call(const Instruction& instruction) {
    std::string parameters, arguments;
    char parameter = 'a';
    for (const int operand : instruction.operands) {
      if (operand == kNoOperand) break;
      const char* comma = parameter == 'a' ? "" : ", ";
      parameters +=
          fmt::format("{}{} {}", comma, type_of(code_.instructions[operand].dtype), parameter++);
      arguments += fmt::format("{}v{}", comma, operand);
    }
    const DType from = code_.instructions[instruction.operands[0]].dtype, to = instruction.dtype;
    const Operation operation = operation_of(instruction.opcode, from, to);
    const std::string name =
        fmt::format("{}_{}_{}", operation.name, about(from).name, about(to).name);
    if (written_.insert(name).second) {
      functions_ +=
          fmt::format("TERCET_FUNCTION {} {}({}) {{ typedef {} T; typedef {} W; return {}; }}\n",
                      type_of(to), name, parameters, type_of(from),
                      is(from, kInteger) ? word_of(size_of(from)) : type_of(from), operation.code);
    }
    return fmt::format("{}({})", name, arguments);
  }

  const Bytecode& code_;
  const Variant& variant_;
  std::set<std::string> written_;
  std::string functions_;
};

}  // namespace

std::string expression_source(const Bytecode& code, const Variant& variant) {
  return Writer(code, variant).source();
}

}  // namespace tercet::impl

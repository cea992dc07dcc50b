#include "tercet/c/arrange.h"

#include "api/operand.hpp"
#include "ops/arrange.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_pad_options kPadDefaults{.struct_size = sizeof kPadDefaults,
                                          .constant_values = {.dtype = TERCET_INT64,
                                                              .reserved = 0,
                                                              .integer = 0,
                                                              .real = 0,
                                                              .imaginary = 0},
                                          .mode = TERCET_PAD_CONSTANT,
                                          .reserved = 0};

constexpr tercet_diff_options kDiffDefaults{
    .struct_size = sizeof kDiffDefaults, .axis = -1, .n = 1, .prepend = nullptr, .append = nullptr};

Border border_of(tercet_pad_mode mode) {
  switch (mode) {
    case TERCET_PAD_CONSTANT: return Border::constant;
    case TERCET_PAD_EDGE: return Border::edge;
    case TERCET_PAD_REFLECT: return Border::reflect;
    case TERCET_PAD_SYMMETRIC: return Border::symmetric;
    case TERCET_PAD_WRAP: return Border::wrap;
    default: fail(Fault::value, "{} is not a mode of padding", mode);
  }
}

}  // namespace

tercet_status tercet_concat(const tercet_array* const* arrays, int64_t count, int64_t axis,
                            tercet_array** result) {
  return return_array("concat", result, [&] {
    return concat(arrays_of("arrays", arrays, count), optional_integer(axis));
  });
}

tercet_status tercet_stack(const tercet_array* const* arrays, int64_t count, int64_t axis,
                           tercet_array** result) {
  return return_array("stack", result,
                      [&] { return stack(arrays_of("arrays", arrays, count), axis); });
}

tercet_status tercet_tile(const tercet_array* x, const int64_t* repetitions, int32_t ndim,
                          tercet_array** result) {
  return return_array("tile", result, [&] {
    return tile(array_of("x", x), dims_of("repetitions", repetitions, ndim));
  });
}

tercet_status tercet_repeat(const tercet_array* x, const tercet_array* repeats, int64_t axis,
                            tercet_array** result) {
  return return_array("repeat", result, [&] {
    return repeat(array_of("x", x), operand_of("repeats", repeats), optional_integer(axis));
  });
}

tercet_status tercet_roll(const tercet_array* x, const int64_t* shift, int32_t count,
                          tercet_axes axis, tercet_array** result) {
  return return_array("roll", result, [&] {
    return roll(array_of("x", x), dims_of("shift", shift, count), optional_axes("axis", axis));
  });
}

tercet_status tercet_pad_options_init(tercet_pad_options* options, size_t size) {
  return init_options("pad_options_init", options, size, kPadDefaults);
}

tercet_status tercet_pad(const tercet_array* x, const int64_t* before, const int64_t* after,
                         int32_t ndim, const tercet_pad_options* options, tercet_array** result) {
  return return_array("pad", result, [&] {
    const tercet_pad_options chosen = options_of(options, kPadDefaults);
    return pad(array_of("x", x), dims_of("before", before, ndim), dims_of("after", after, ndim),
               border_of(chosen.mode), scalar_of("constant_values", chosen.constant_values));
  });
}

tercet_status tercet_diff_options_init(tercet_diff_options* options, size_t size) {
  return init_options("diff_options_init", options, size, kDiffDefaults);
}

tercet_status tercet_diff(const tercet_array* x, const tercet_diff_options* options,
                          tercet_array** result) {
  return return_array("diff", result, [&] {
    const tercet_diff_options chosen = options_of(options, kDiffDefaults);
    return diff(array_of("x", x), chosen.axis, chosen.n, optional_array(chosen.prepend),
                optional_array(chosen.append));
  });
}

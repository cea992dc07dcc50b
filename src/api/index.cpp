#include "tercet/c/index.h"

#include <vector>

#include "api/operand.hpp"
#include "ops/gather.hpp"
#include "ops/index.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_take_options kTakeDefaults{
    .struct_size = sizeof kTakeDefaults, .axis = TERCET_NONE, .checked = 1, .reserved = 0};

Subscript subscript_of(const tercet_subscript& given) {
  if (given.reserved != 0)
    fail(Fault::value, "a subscript's reserved field must be 0, not {}", given.reserved);
  switch (given.kind) {
    case TERCET_SUBSCRIPT_INTEGER: return given.start;
    case TERCET_SUBSCRIPT_SLICE:
      return Slice{optional_integer(given.start), optional_integer(given.stop),
                   optional_integer(given.step).value_or(1)};
    case TERCET_SUBSCRIPT_NEWAXIS: return NewAxis();
    case TERCET_SUBSCRIPT_ELLIPSIS: return Ellipsis();
    case TERCET_SUBSCRIPT_ARRAY: return array_of("an index array", given.array);
    default: fail(Fault::value, "{} is not a kind of subscript", given.kind);
  }
}

std::vector<Subscript> subscripts_of(const tercet_subscript* given, int32_t count) {
  if (count < 0) fail(Fault::value, "the number of subscripts is {}", count);
  std::vector<Subscript> subscripts;
  subscripts.reserve(count);
  for (int32_t at = 0; at < count; ++at)
    subscripts.push_back(subscript_of((&required("subscripts", given))[at]));
  return subscripts;
}

}  // namespace

tercet_status tercet_get_item(const tercet_array* x, const tercet_subscript* subscripts,
                              int32_t count, tercet_array** result) {
  return return_view("get_item", result,
                     [&] { return get_item(array_of("x", x), subscripts_of(subscripts, count)); });
}

tercet_status tercet_set_item(tercet_array** x, const tercet_subscript* subscripts, int32_t count,
                              const tercet_array* value) {
  return guard("set_item", [&] {
    tercet_array*& handle = required("x", x);
    const Array& old = array_of("x", handle);
    if (std::optional<Array> fresh =
            set_item(old, is_writable(*handle), subscripts_of(subscripts, count),
                     operand_of("the value", value))) {
      release(std::exchange(handle, new tercet_array(*std::move(fresh))));
    }
  });
}

tercet_status tercet_take_options_init(tercet_take_options* options, size_t size) {
  return init_options("take_options_init", options, size, kTakeDefaults);
}

tercet_status tercet_take(const tercet_array* x, const tercet_array* indices,
                          const tercet_take_options* options, tercet_array** result) {
  return return_array("take", result, [&] {
    const tercet_take_options chosen = options_of(options, kTakeDefaults);
    return take(array_of("x", x), array_of("indices", indices), optional_integer(chosen.axis),
                chosen.checked != 0);
  });
}

tercet_status tercet_take_along_axis(const tercet_array* x, const tercet_array* indices,
                                     const tercet_take_options* options, tercet_array** result) {
  return return_array("take_along_axis", result, [&] {
    const tercet_take_options chosen = options_of(options, kTakeDefaults);
    return take_along_axis(array_of("x", x), array_of("indices", indices),
                           optional_integer(chosen.axis).value_or(-1), chosen.checked != 0);
  });
}

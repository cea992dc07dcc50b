// Reading and writing some of an array's elements.
#include "tercet/c/index.h"

#include <algorithm>

#include "families.hpp"

namespace tercet::python {
namespace {

// A huge integer is clamped: a slice's bound means the same then, and an index stays out of range.
std::int64_t clamped(nb::handle value) {
  const std::int64_t result = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (result == -1 && PyErr_Occurred()) throw nb::python_error();
  return std::max(result, TERCET_NONE + 1);
}

std::int64_t bound_of(const Call& call, nb::handle value) {
  if (value.is_none()) return TERCET_NONE;
  if (!PyIndex_Check(value.ptr())) call.reject("a slice's bound", "an integer or None", value);
  return clamped(value);
}

tercet_subscript subscript_of(Call& call, nb::handle item) {
  tercet_subscript subscript{};
  if (item.is_none()) {
    subscript.kind = TERCET_SUBSCRIPT_NEWAXIS;
  } else if (item.is(Py_Ellipsis)) {
    subscript.kind = TERCET_SUBSCRIPT_ELLIPSIS;
  } else if (PySlice_Check(item.ptr())) {
    subscript.kind = TERCET_SUBSCRIPT_SLICE;
    subscript.start = bound_of(call, item.attr("start"));
    subscript.stop = bound_of(call, item.attr("stop"));
    subscript.step = bound_of(call, item.attr("step"));
  } else if (ArrayObject::from(item) != nullptr) {
    subscript.kind = TERCET_SUBSCRIPT_ARRAY;
    subscript.array = call.array("an index", item);
  } else if (PyIndex_Check(item.ptr())) {
    subscript.kind = TERCET_SUBSCRIPT_INTEGER;
    subscript.start = clamped(item);
  } else {
    call.fail(ErrorKind::index,
              std::string("an index must be an integer, a slice, ..., None or an array, not ") +
                  nb::inst_name(item).c_str());
  }
  return subscript;
}

std::vector<tercet_subscript> subscripts(Call& call) {
  std::vector<tercet_subscript> result;
  for (const nb::handle item : nb::tuple(call.object())) result.push_back(subscript_of(call, item));
  return result;
}

nb::object get_item(Call& call) {
  const auto* x = call.array("x");
  const auto key = subscripts(call);
  return run(tercet_get_item, x, key.data(), static_cast<std::int32_t>(key.size()));
}

nb::object set_item(Call& call) {
  ArrayObject& x = call.destination("x");
  const auto key = subscripts(call);
  const auto* value = call.operand("the value");
  x.write([&](Handle& handle) {
    check(tercet_set_item(handle.address(), key.data(), key.size(), value));
  });
  return nb::none();
}

template <auto function>
nb::object take(Call& call) {
  const auto* x = call.array("x");
  const auto* indices = call.array("indices");
  auto options = defaults(tercet_take_options_init);
  options.axis = call.optional_integer("axis");
  options.checked = call.flag("checked");
  return run(function, x, indices, &options);
}

}  // namespace

void define_index(nb::module_& module) {
  define(module, {
                     {"get_item", get_item},
                     {"set_item", set_item},
                     {"take", take<tercet_take>},
                     {"take_along_axis", take<tercet_take_along_axis>},
                 });
}

}  // namespace tercet::python

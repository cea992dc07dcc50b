// One call from Python into the C ABI. The package's Python functions own the signatures and the
// defaults, and pass every argument by position; a Call turns them into C values, in that order.
#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "array_object.hpp"

namespace tercet::python {

using detail::check;
using detail::defaults;

template <class T>
struct List {
  const T* data;
  std::int32_t count;
};

// Each reader consumes one argument, and names it if it is wrong. What it returns is valid as long
// as the Call, with or without the GIL.
class Call {
 public:
  Call(const char* function, std::span<PyObject* const> arguments)
      : function_(function), arguments_(arguments) {}
  Call(const char* function, const nb::tuple& arguments)
      : Call(function, {PySequence_Fast_ITEMS(arguments.ptr()), arguments.size()}) {}

  nb::handle object();

  // Consumes the next argument only if it is None.
  bool skip_none();

  const tercet_array* array(const char* name) { return array(name, object()); }
  const tercet_array* operand(const char* name);  // An array or a number.
  List<const tercet_array*> arrays(const char* name);
  ArrayObject& destination(const char* name);

  tercet_scalar scalar(const char* name) { return scalar(name, object(), "a number"); }
  std::int64_t integer(const char* name) { return integer(name, object(), "an integer"); }
  std::int32_t small_integer(const char* name);
  List<std::int64_t> integers(const char* name);  // One integer, or a sequence.
  std::uint64_t seed(const char* expected);
  double real(const char* name);
  tercet_flag flag(const char* name);
  tercet_size2 size(const char* name);
  tercet_padding padding(const char* name);
  const char* path(const char* name);
  const char* text(const char* name, nb::handle value);

  // The position of a string among the choices, which are listed in the order of their C enum.
  std::int32_t choice(const char* name, std::initializer_list<std::string_view> choices);

  // These take None too, and then give the C ABI's "not given".
  const tercet_array* optional_array(const char* name);
  std::int64_t optional_integer(const char* name);
  tercet_axes axes(const char* name);
  tercet_dtype dtype(const char* name = "dtype");
  const tercet_device* device();

  // These convert a part of an argument.
  const tercet_array* array(const char* name, nb::handle value);
  std::int64_t integer(const char* name, nb::handle value, const char* expected) const;

  [[noreturn]] void fail(ErrorKind kind, const std::string& message) const;
  [[noreturn]] void reject(const char* name, const char* expected, nb::handle value) const;

 private:
  tercet_scalar scalar(const char* name, nb::handle value, const char* expected) const;
  tercet_scalar integer_scalar(const char* name, nb::handle value) const;
  std::array<nb::object, 2> pair(const char* name, nb::handle value, const char* expected) const;
  const char* keep(const char* name, nb::object bytes);
  const tercet_array* keep(Handle handle);
  bool has_floating_argument() const;

  const char* function_;
  std::span<PyObject* const> arguments_;
  std::size_t position_ = 0;

  // Most calls take a few arrays, and then need no heap.
  std::array<Handle, 3> first_handles_;
  std::size_t handle_count_ = 0;
  std::vector<Handle> more_handles_;
  std::vector<nb::object> strings_;
  std::forward_list<std::vector<std::int64_t>> integer_lists_;
  std::forward_list<std::vector<const tercet_array*>> array_lists_;
};

// Calls a C function without the GIL.
template <class... Parameters, class... Inputs>
void invoke(tercet_status (*function)(Parameters...), Inputs... inputs) {
  const WithoutGil released;
  check(function(inputs...));
}

// The same, where each parameter after the inputs receives an array. Gives None, that array, or a
// tuple of them.
template <class... Parameters, class... Inputs>
nb::object run(tercet_status (*function)(Parameters...), Inputs... inputs) {
  constexpr std::size_t kOutputs = sizeof...(Parameters) - sizeof...(Inputs);
  std::array<tercet_array*, kOutputs> outputs{};
  [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
    python::invoke(function, inputs..., &outputs[kAt]...);
  }(std::make_index_sequence<kOutputs>());
  if constexpr (kOutputs == 0) return nb::none();
  if constexpr (kOutputs == 1) return to_python(Handle(outputs[0]));
  return to_tuple(outputs);
}

// The same, where the last parameter receives `count` arrays.
template <class Function, class... Inputs>
nb::object run_for_tuple(std::int64_t count, Function function, Inputs... inputs) {
  std::vector<tercet_array*> outputs(count);
  python::invoke(function, inputs..., outputs.data());
  return to_tuple(outputs);
}

// The whole binding of a function that takes one array, or two.
template <auto function>
nb::object of_array(Call& call) {
  return run(function, call.array("x"));
}

template <auto function>
nb::object of_two_arrays(Call& call) {
  const auto* x1 = call.array("x1");
  return run(function, x1, call.array("x2"));
}

}  // namespace tercet::python

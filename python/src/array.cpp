// An array's attributes, copies and conversions.
#include <memory>

#include "families.hpp"
#include "tercet/c/interop.h"
#include "tercet/c/print.h"

namespace tercet::python {
namespace {

// The contiguous bytes of a Python object, which cannot be resized or freed meanwhile.
class Buffer {
 public:
  Buffer(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  void* data() const { return view_.buf; }
  std::size_t size() const { return view_.len; }

 private:
  Py_buffer view_{};
};

template <const std::int64_t* tercet_array_info::* values>
nb::object for_each_axis(Call& call) {
  const tercet_array_info info = info_of(call.array("x"));
  return to_tuple(std::span(info.*values, info.ndim));
}

template <auto field>
nb::object attribute(Call& call) {
  return nb::int_(info_of(call.array("x")).*field);
}

template <auto function>
nb::object question(Call& call) {
  return nb::bool_(detail::ask(function, call.array("x")));
}

nb::object device_of(Call& call) { return id_of(info_of(call.array("x")).device); }

nb::object from_bytes(Call& call) {
  const Buffer bytes(call.object(), PyBUF_SIMPLE);
  const auto [shape, ndim] = call.integers("shape");
  const tercet_dtype dtype = call.dtype();
  return run(tercet_asarray, bytes.data(), bytes.size(), shape, ndim, dtype, call.device());
}

nb::object to_host(Call& call) {
  const auto* x = call.array("x");
  const Buffer bytes(call.object(), PyBUF_WRITABLE);
  return run(tercet_to_host, x, bytes.data(), bytes.size());
}

nb::object to_device(Call& call) {
  const auto* x = call.array("x");
  return run(tercet_to_device, x, call.device());
}

nb::object astype(Call& call) {
  const auto* x = call.array("x");
  return run(tercet_astype, x, call.dtype());
}

nb::object copy_into(Call& call) {
  ArrayObject& destination = call.destination("destination");
  const auto* source = call.array("source");
  destination.write([&](Handle& handle) { check(tercet_copy_into(handle.address(), source)); });
  return nb::none();
}

nb::object to_string(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_to_string_options_init);
  options.precision = call.integer("precision");
  options.threshold = call.integer("threshold");
  options.edge_items = call.integer("edge_items");
  options.line_width = call.integer("line_width");
  char* text = nullptr;
  invoke(tercet_to_string, x, &options, &text);
  const std::unique_ptr<char, decltype(&tercet_string_free)> owner(text, tercet_string_free);
  return nb::str(text);
}

}  // namespace

void define_array(nb::module_& module) {
  const nb::class_<ArrayObject> base(module, "ArrayBase");
  module.def("set_array_type", set_array_type);
  define(module, {
                     {"shape_of", for_each_axis<&tercet_array_info::shape>},
                     {"strides_of", for_each_axis<&tercet_array_info::strides>},
                     {"ndim_of", attribute<&tercet_array_info::ndim>},
                     {"size_of", attribute<&tercet_array_info::size>},
                     {"dtype_of", attribute<&tercet_array_info::dtype>},
                     {"device_of", device_of},
                     {"is_external", question<tercet_is_external>},
                     {"is_read_only", question<tercet_is_read_only>},
                     {"asarray", from_bytes},
                     {"to_host", to_host},
                     {"to_device", to_device},
                     {"astype", astype},
                     {"ascontiguousarray", of_array<tercet_ascontiguousarray>},
                     {"copy_into", copy_into},
                     {"to_string", to_string},
                 });
}

}  // namespace tercet::python

#include <cstring>
#include <exception>

#include "families.hpp"

namespace tercet::python {
namespace {

PyObject* exception_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::value: return PyExc_ValueError;
    case ErrorKind::type: return PyExc_TypeError;
    case ErrorKind::index: return PyExc_IndexError;
    case ErrorKind::memory: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a path or a file's content, which need not be UTF-8.
    const nb::object message = nb::steal(
        PyUnicode_DecodeUTF8(error.what(), std::strlen(error.what()), "backslashreplace"));
    if (message) PyErr_SetObject(exception_for(error.kind()), message.ptr());
  }
}

}  // namespace

// All functions share this one lambda, which keeps the module small and quick to compile.
void define(nb::module_& module, std::initializer_list<Function> functions) {
  for (const Function function : functions) {
    module.def(function.name, [function](const nb::args& arguments) {
      Call call(function.name, arguments);
      return function.body(call);
    });
  }
}

}  // namespace tercet::python

NB_MODULE(_core, module) {
  using namespace tercet::python;
  nb::set_leak_warnings(false);  // The array type is kept on purpose.
  nb::register_exception_translator(translate);
  module.attr("version") = tercet_version();
  module.attr("max_ndim") = TERCET_MAX_NDIM;
  define_array(module);
  define_create(module);
  define_device(module);
  define_dlpack(module);
  define_elementwise(module);
  define_files(module);
  define_guest(module);
  define_index(module);
  define_match(module);
  define_pool(module);
  define_reduce(module);
  define_resize(module);
  define_roi(module);
  define_sample(module);
  define_shape(module);
  define_sift(module);
  define_windows(module);
}

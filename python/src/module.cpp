#include <cstring>
#include <exception>
#include <new>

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

void raise(const Error& error) {
  // A message may quote a path or a file's content, which need not be UTF-8.
  const nb::object message =
      nb::steal(PyUnicode_DecodeUTF8(error.what(), std::strlen(error.what()), "backslashreplace"));
  if (message) PyErr_SetObject(exception_for(error.kind()), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error);
  }
}

struct Definition {
  Function function;
  PyMethodDef method;
};

// All functions share this one entry, which keeps the module small. nanobind's own would first put
// the arguments into a tuple, which shows in the time of a small call.
PyObject* enter(PyObject* capsule, PyObject* const* arguments, Py_ssize_t count) {
  const Function& function =
      static_cast<Definition*>(PyCapsule_GetPointer(capsule, nullptr))->function;
  try {
    Call call(function.name, {arguments, static_cast<std::size_t>(count)});
    return function.body(call).release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error& error) {
    raise(error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

}  // namespace

void define(nb::module_& module, std::initializer_list<Function> functions) {
  const auto entry = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter));
  for (const Function function : functions) {
    auto* definition = new Definition{function, {function.name, entry, METH_FASTCALL, nullptr}};
    const nb::capsule owner(definition,
                            [](void* own) noexcept { delete static_cast<Definition*>(own); });
    const nb::object callable = nb::steal(PyCFunction_New(&definition->method, owner.ptr()));
    if (!callable) throw nb::python_error();
    module.attr(function.name) = callable;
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
  define_matmul(module);
  define_pool(module);
  define_promotion(module);
  define_random(module);
  define_reduce(module);
  define_resize(module);
  define_roi(module);
  define_sample(module);
  define_shape(module);
  define_sift(module);
  define_sort(module);
  define_windows(module);
}

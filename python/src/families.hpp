// Each family of the C ABI adds its functions to the module tercet._core.
#pragma once

#include <initializer_list>

#include "call.hpp"

namespace tercet::python {

struct Function {
  const char* name;
  nb::object (*body)(Call&);
};

void define(nb::module_& module, std::initializer_list<Function> functions);

void define_array(nb::module_& module);
void define_create(nb::module_& module);
void define_device(nb::module_& module);
void define_dlpack(nb::module_& module);
void define_elementwise(nb::module_& module);
void define_files(nb::module_& module);
void define_guest(nb::module_& module);
void define_index(nb::module_& module);
void define_match(nb::module_& module);
void define_matmul(nb::module_& module);
void define_pool(nb::module_& module);
void define_promotion(nb::module_& module);
void define_random(nb::module_& module);
void define_reduce(nb::module_& module);
void define_resize(nb::module_& module);
void define_roi(nb::module_& module);
void define_sample(nb::module_& module);
void define_shape(nb::module_& module);
void define_sift(nb::module_& module);
void define_sort(nb::module_& module);
void define_windows(nb::module_& module);

}  // namespace tercet::python

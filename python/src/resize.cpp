// Resizing.
#include "families.hpp"

namespace tercet::python {
namespace {}  // namespace

void define_resize(nb::module_& module) { define(module, {}); }

}  // namespace tercet::python

// Matching features.
#include "families.hpp"

namespace tercet::python {
namespace {}  // namespace

void define_match(nb::module_& module) { define(module, {}); }

}  // namespace tercet::python

// Memory that Python objects own and arrays use for a while.
#pragma once

#include <nanobind/nanobind.h>

namespace tercet::python::loans {

namespace nb = nanobind;

// Keeps the owner alive until its memory has been closed, and then collected.
void open(void* memory, nb::handle owner);

// The only one of these that does not need the GIL. So releasing an array never waits for that, and
// runs no Python code, whichever thread does it and however late.
void close(void* memory) noexcept;

void collect() noexcept;

// The owner, the first time that it is asked for. Otherwise a null object.
nb::object claim(void* memory);

}  // namespace tercet::python::loans

#pragma once

#include <string>

#include "backend/opencl/runtime.hpp"

namespace tercet::impl::opencl {

// Takes the binary from the disk cache if it is there, and puts it there if not.
Owner<cl_program> compile(const Context& context, const char* source, const std::string& defines);

}  // namespace tercet::impl::opencl

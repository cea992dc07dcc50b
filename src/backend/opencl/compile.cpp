#include "backend/opencl/compile.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "backend/common/disk_cache.hpp"

namespace tercet::impl::opencl {
namespace {

std::string options_for(cl_device_id device, const std::string& defines) {
  std::string options = "-cl-std=CL1.2 -w" + defines;
  const auto floats = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  return options;
}

std::string identity_of(cl_device_id device) {
  std::string text;
  for (const cl_device_info name : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    text += text_info(clGetDeviceInfo, device, name) + '\n';
  }
  return text;
}

// PoCL has a disk cache of its own, and asking it for a binary makes it compile everything twice.
bool uses_disk_cache(cl_device_id device) {
  std::string version = text_info(clGetDeviceInfo, device, CL_DEVICE_VERSION);
  std::ranges::transform(version, version.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return version.find("pocl") == std::string::npos ? keeps_binaries() : has_chosen_folder();
}

// Null if the driver will not take it.
Owner<cl_program> from_binary(const Context& context, const std::string& binary,
                              const std::string& options) {
  cl_device_id device = context.device();
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owner<cl_program> program(
      clCreateProgramWithBinary(context.handle(), 1, &device, &size, &bytes, nullptr, nullptr),
      clReleaseProgram);
  if (program &&
      clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    program.reset();
  }
  return program;
}

Owner<cl_program> from_source(const Context& context, const char* source,
                              const std::string& options) {
  cl_device_id device = context.device();
  Owner<cl_program> program =
      create("creating a program", clReleaseProgram, clCreateProgramWithSource, context.handle(), 1,
             &source, nullptr);
  const cl_int status =
      clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(Fault::runtime,
                "OpenCL could not compile a kernel with " + options + ":\n" +
                    text_info(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
  }
  check(status, "compiling a program");
  return program;
}

// Empty if the driver will not give it.
std::string binary_of(cl_program program) {
  std::size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size, '\0');
  char* bytes = binary.data();
  const cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                         static_cast<void*>(&bytes), nullptr);
  return status == CL_SUCCESS ? binary : "";
}

}  // namespace

Owner<cl_program> compile(const Context& context, const char* source, const std::string& defines) {
  const std::string options = options_for(context.device(), defines);
  if (!uses_disk_cache(context.device())) return from_source(context, source, options);
  const std::string key = identity_of(context.device()) + options + '\n' + source;
  if (const std::optional<std::string> binary = load_binary(key)) {
    if (Owner<cl_program> program = from_binary(context, *binary, options)) return program;
  }
  Owner<cl_program> program = from_source(context, source, options);
  if (const std::string binary = binary_of(program.get()); !binary.empty()) store_binary(key, binary);
  return program;
}

}  // namespace tercet::impl::opencl

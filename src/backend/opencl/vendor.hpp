// What some kernels need to know of a device beyond OpenCL's promises.
#pragma once

#include <string>

#include "backend/opencl/runtime.hpp"

namespace tercet::impl::opencl {

inline bool is_processor(cl_device_id device) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

// With NVIDIA's own driver.
inline bool is_nvidia(cl_device_id device) {
  return text_info(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cl_nv_compiler_options") !=
         std::string::npos;
}

// For kernels that hold much in registers. Fewer of those let a multiprocessor hold more groups; 0
// sets no limit. See backend/portable/unroll.h too.
inline std::string tuning_for(cl_device_id device, int most_registers) {
  if (is_processor(device)) return " -D ON_CPU";
  const bool is_limited = most_registers > 0 && is_nvidia(device);
  return is_limited ? " -cl-nv-maxrregcount=" + std::to_string(most_registers) : "";
}

}  // namespace tercet::impl::opencl

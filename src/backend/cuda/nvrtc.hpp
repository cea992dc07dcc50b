// Compiling CUDA source at run time. It needs NVRTC, but neither a GPU nor a driver.
#pragma once

#include <string>

namespace tercet::impl::cuda {

// An image that the driver can load. `architecture` is 90 for sm_90, and so on. NVRTC is loaded
// only if the disk cache does not have it.
std::string compile(const std::string& source, int architecture, int driver_version,
                    int block_size);

}  // namespace tercet::impl::cuda

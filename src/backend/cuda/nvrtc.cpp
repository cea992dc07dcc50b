#include "backend/cuda/nvrtc.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "backend/common/disk_cache.hpp"
#include "backend/common/shared_library.hpp"

namespace tercet::impl::cuda {
namespace {

constexpr const char* kFile = "libnvrtc.so." TERCET_CUDA_MAJOR;

struct Nvrtc {
  SharedLibrary library{"NVRTC, which compiles elementwise expressions",
                        {kFile, std::string(TERCET_CUDA_LIBRARIES "/") + kFile}};
// NOLINTBEGIN(bugprone-macro-parentheses): this is a declaration.
#define TERCET_FIND(name, function) \
  decltype(function)* name = library.find<decltype(function)>(#function)
  // NOLINTEND(bugprone-macro-parentheses)
  TERCET_FIND(error_text, nvrtcGetErrorString);
  TERCET_FIND(count_architectures, nvrtcGetNumSupportedArchs);
  TERCET_FIND(list_architectures, nvrtcGetSupportedArchs);
  TERCET_FIND(create, nvrtcCreateProgram);
  TERCET_FIND(destroy, nvrtcDestroyProgram);
  TERCET_FIND(compile, nvrtcCompileProgram);
  TERCET_FIND(log_size, nvrtcGetProgramLogSize);
  TERCET_FIND(log, nvrtcGetProgramLog);
  TERCET_FIND(cubin_size, nvrtcGetCUBINSize);
  TERCET_FIND(cubin, nvrtcGetCUBIN);
  TERCET_FIND(ptx_size, nvrtcGetPTXSize);
  TERCET_FIND(ptx, nvrtcGetPTX);
#undef TERCET_FIND
};

const Nvrtc& nvrtc() {
  static const Nvrtc* const loaded = new Nvrtc;
  return *loaded;
}

void check(nvrtcResult status) {
  if (status == NVRTC_SUCCESS) return;
  throw Error(status == NVRTC_ERROR_OUT_OF_MEMORY ? Fault::memory : Fault::runtime,
              std::string("NVRTC: ") + nvrtc().error_text(status));
}

std::string read(nvrtcProgram program, decltype(nvrtcGetPTXSize)* get_size,
                 decltype(nvrtcGetPTX)* get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

// The newest that NVRTC knows and the GPU can run.
int nearest_architecture(int architecture) {
  int count = 0;
  check(nvrtc().count_architectures(&count));
  std::vector<int> known(count);
  check(nvrtc().list_architectures(known.data()));
  const auto newer = std::ranges::upper_bound(known, architecture);
  return newer == known.begin() ? architecture : *(newer - 1);
}

// For a GPU that is newer than NVRTC this gives PTX, which the driver finishes.
std::string run_compiler(const std::string& source, int architecture,
                         std::vector<std::string> options) {
  const int nearest = nearest_architecture(architecture);
  const bool is_known = nearest == architecture;
  options.push_back(fmt::format("-arch={}_{}", is_known ? "sm" : "compute", nearest));
  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), &std::string::c_str);

  nvrtcProgram program = nullptr;
  check(nvrtc().create(&program, source.c_str(), "expression.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)*> owner(&program,
                                                                            nvrtc().destroy);
  if (nvrtc().compile(program, static_cast<int>(pointers.size()), pointers.data()) !=
      NVRTC_SUCCESS) {
    throw Error(Fault::runtime, "NVRTC could not compile a kernel:\n" +
                                    read(program, nvrtc().log_size, nvrtc().log));
  }
  return is_known ? read(program, nvrtc().cubin_size, nvrtc().cubin)
                  : read(program, nvrtc().ptx_size, nvrtc().ptx);
}

}  // namespace

std::string compile(const std::string& source, int architecture, int driver_version,
                    int block_size) {
  const std::vector<std::string> options{"-std=c++17", "--fmad=false", "-w",
                                         fmt::format("-DGROUP={}", block_size)};
  std::string key = fmt::format("{} sm_{} driver {}", kFile, architecture, driver_version);
  for (const std::string& option : options) key += ' ' + option;
  key += '\n' + source;
  if (std::optional<std::string> kept = load_binary(key)) return *std::move(kept);
  std::string image = run_compiler(source, architecture, options);
  store_binary(key, image);
  return image;
}

}  // namespace tercet::impl::cuda

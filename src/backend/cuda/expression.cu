// Expressions are compiled by NVRTC on first use, and launched through the driver, since the
// runtime of CUDA 12.0 cannot load code.
#include <cuda.h>

#include <array>
#include <string>
#include <vector>

#include "backend/common/expression.hpp"
#include "backend/common/shared_library.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/nvrtc.hpp"
#include "backend/cuda/runtime.cuh"
#include "base/recent_cache.hpp"

namespace tercet::impl::cuda {
namespace {

struct DriverFunctions {
  SharedLibrary library{"the NVIDIA driver", {"libcuda.so.1"}};
  decltype(cuGetErrorString)* error_text =
      library.find<decltype(cuGetErrorString)>("cuGetErrorString");
  decltype(cuLibraryLoadData)* load =
      library.find<decltype(cuLibraryLoadData)>("cuLibraryLoadData");
  decltype(cuLibraryUnload)* unload = library.find<decltype(cuLibraryUnload)>("cuLibraryUnload");
  decltype(cuLibraryGetKernel)* get_kernel =
      library.find<decltype(cuLibraryGetKernel)>("cuLibraryGetKernel");
  decltype(cuLaunchKernel)* launch = library.find<decltype(cuLaunchKernel)>("cuLaunchKernel");
};

const DriverFunctions& driver() { return instance<DriverFunctions>(); }

void check_driver(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* text = "an unknown error";
  driver().error_text(status, &text);
  throw Error(status == CUDA_ERROR_OUT_OF_MEMORY ? Fault::memory : Fault::runtime,
              std::string("CUDA: ") + (text != nullptr ? text : "an unknown error"));
}

std::string compile_for(int device, const std::string& source) {
  int major = 0, minor = 0, driver_version = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  check(cudaDriverGetVersion(&driver_version));
  return compile(source, 10 * major + minor, driver_version, kThreads);
}

class LoadedKernel {
 public:
  LoadedKernel(int device, const std::string& source) : device_(device) {
    const std::string image = compile_for(device, source);
    check_driver(driver().load(&library_, image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    check_driver(driver().get_kernel(&kernel_, library_, "evaluate"));
  }
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;

  // The kernel may still be running.
  ~LoadedKernel() {
    clean_up(device_, [this] {
      cudaDeviceSynchronize();
      driver().unload(library_);
    });
  }

  CUfunction function() const { return reinterpret_cast<CUfunction>(kernel_); }

 private:
  int device_;
  CUlibrary library_ = nullptr;
  CUkernel kernel_ = nullptr;
};

template <class Word>
__global__ void __launch_bounds__(kThreads)
    fill_words(Word* target, std::int64_t count, Word value) {
  constexpr int kPerPack = sizeof(uint4) / sizeof(Word);
  union {
    uint4 whole;
    Word words[kPerPack];
  } pack;
  for (Word& word : pack.words) word = value;
  for (std::int64_t at = thread_number(); at < count / kPerPack; at += thread_total()) {
    reinterpret_cast<uint4*>(target)[at] = pack.whole;
  }
  if (thread_number() < count % kPerPack) target[count - 1 - thread_number()] = value;
}

struct Expressions final : ExpressionKernels {
  void evaluate(Launch& launch, const Evaluation& work) const override {
    const StreamQueue& queue = queue_of(launch);
    const DeviceScope scope(queue.device());
    ExpressionPlan plan = plan_expression(work, true);
    const std::string key = static_cast<char>(queue.device()) + plan.variant.key() + work.code.key;
    const auto kernel = instance<RecentCache<LoadedKernel>>().find_or_make(key, [&] {
      return LoadedKernel(queue.device(), expression_source(work.code, plan.variant));
    });

    std::vector<void*> parameters;
    for (const std::span<const View> views : {work.inputs, work.outputs}) {
      for (const View& view : views) parameters.push_back(const_cast<void**>(&view.memory));
    }
    parameters.push_back(plan.arguments.data());
    // The legacy stream names no context, and this thread may have none until the runtime binds it.
    if (queue.stream() == nullptr) check(cudaFree(nullptr));
    check_driver(driver().launch(kernel->function(), block_count(grid_for(plan.threads)), 1, 1,
                                 kThreads, 1, 1, 0, queue.stream(), parameters.data(), nullptr));
  }

  void fill(Launch& launch, const View& target, ElementBytes value) const override {
    visit_word(target.dtype, [&]<class Word>() {
      Word word;
      memcpy(&word, value.data(), sizeof word);
      run(launch, grid_for(divide_up(target.bytes(), sizeof(uint4))), fill_words<Word>,
          target.data<Word>(), target.size(), word);
    });
  }
};

}  // namespace

const ExpressionKernels& expression_kernels() { return instance<Expressions>(); }

}  // namespace tercet::impl::cuda

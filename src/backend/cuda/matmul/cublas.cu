// One handle for each device serves every stream and thread in turn. A call only queues work, and
// brings its own workspace from the pool, so calls on different streams share no device memory.
#include "backend/cuda/matmul/cublas.cuh"

#include <cublas_v2.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "backend/common/matmul.hpp"
#include "backend/common/shared_library.hpp"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

cudaDataType data_type(DType dtype) {
  switch (dtype) {
    case DType::float16: return CUDA_R_16F;
    case DType::bfloat16: return CUDA_R_16BF;
    case DType::float32: return CUDA_R_32F;
    case DType::float64: return CUDA_R_64F;
    case DType::complex64: return CUDA_C_32F;
    default: return CUDA_C_64F;
  }
}

cublasOperation_t transposition(const BlasLayout& layout) {
  return layout.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

void* address_of(const Matrices& matrices, std::int64_t offset) {
  return matrices.corners.data<std::byte>() + offset * size_of(matrices.corners.dtype);
}

// Serves as a real or a complex scalar, since the real part comes first.
template <class Part>
const void* one_or_zero(bool is_one) {
  static constexpr Complex<Part> kOne{1, 0}, kZero{0, 0};
  return is_one ? &kOne : &kZero;
}

// cuBLAS can use up to 32 MiB, mostly for the partial sums of products with a long depth.
View workspace_for(Launch& launch, const MatrixProduct& product) {
  constexpr std::int64_t kLeast = 4 << 20, kMost = 32 << 20;
  const std::int64_t outputs = std::min(product.rows * product.columns, kMost);
  const std::int64_t wanted = outputs * std::min<std::int64_t>(product.depth / 32, 64);
  return launch.scratch({std::clamp(wanted, kLeast, kMost)}, DType::uint8);
}

class Cublas {
 public:
  // Each call takes the matrices along `axis`, which is no longer part of the product's batch.
  void multiply(Launch& launch, const MatrixProduct& product, const BatchAxis& axis,
                const Gemm& gemm) {
    const View workspace = workspace_for(launch, product);
    const StreamQueue& queue = queue_of(launch);
    const DeviceScope scope(queue.device());
    const std::scoped_lock lock(mutex_);
    cublasHandle_t handle = handle_for(queue.device());
    check(set_stream_(handle, queue.stream()));  // This resets the workspace.
    check(set_workspace_(handle, workspace.data<void>(), workspace.bytes()));

    const bool is_double = part_of(product.dtype()) == DType::float64;
    const auto scalar = is_double ? one_or_zero<double> : one_or_zero<float>;
    const cublasComputeType_t sums = is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const cudaDataType type = data_type(product.dtype());
    const ProductBatch batch = batch_of(product);
    for (std::int64_t index = 0; index < batch.count; ++index) {
      const ProductOffsets at = batch_offsets(&batch, index);
      const void* a = address_of(product.a, at.a);
      const void* b = address_of(product.b, at.b);
      void* c = address_of(product.c, at.c);
      // cuBLAS is column-major, so it sees each matrix transposed, and b comes first.
      if (axis.extent == 1) {
        check(gemm_(handle, transposition(gemm.b), transposition(gemm.a), product.columns,
                    product.rows, product.depth, scalar(true), b, type, gemm.b.pitch, a, type,
                    gemm.a.pitch, scalar(product.adds), c, type, gemm.c_pitch, sums,
                    CUBLAS_GEMM_DEFAULT));
      } else {
        check(batched_gemm_(handle, transposition(gemm.b), transposition(gemm.a), product.columns,
                            product.rows, product.depth, scalar(true), b, type, gemm.b.pitch,
                            axis.strides.b, a, type, gemm.a.pitch, axis.strides.a,
                            scalar(product.adds), c, type, gemm.c_pitch, axis.strides.c,
                            axis.extent, sums, CUBLAS_GEMM_DEFAULT));
      }
    }
  }

 private:
  static std::string file() { return "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR); }

  void check(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? Fault::memory : Fault::runtime,
                std::string("cuBLAS: ") + describe_(status));
  }

  cublasHandle_t handle_for(int device) {
    if (const auto found = handles_.find(device); found != handles_.end()) return found->second;
    cublasHandle_t handle = nullptr;
    check(create_(&handle));
    // The default mode has no TF32. The flag keeps partial sums of 16-bit floats in float32.
    check(set_math_mode_(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    return handles_[device] = handle;
  }

  SharedLibrary library_{"cuBLAS, which multiplies float matrices on CUDA",
                         {file(), TERCET_CUBLAS_FOLDER "/" + file()}};
  decltype(&cublasCreate_v2) create_ = library_.find<decltype(cublasCreate_v2)>("cublasCreate_v2");
  decltype(&cublasSetMathMode) set_math_mode_ =
      library_.find<decltype(cublasSetMathMode)>("cublasSetMathMode");
  decltype(&cublasSetStream_v2) set_stream_ =
      library_.find<decltype(cublasSetStream_v2)>("cublasSetStream_v2");
  decltype(&cublasSetWorkspace_v2) set_workspace_ =
      library_.find<decltype(cublasSetWorkspace_v2)>("cublasSetWorkspace_v2");
  decltype(&cublasGemmEx_64) gemm_ = library_.find<decltype(cublasGemmEx_64)>("cublasGemmEx_64");
  decltype(&cublasGemmStridedBatchedEx_64) batched_gemm_ =
      library_.find<decltype(cublasGemmStridedBatchedEx_64)>("cublasGemmStridedBatchedEx_64");
  decltype(&cublasGetStatusString) describe_ =
      library_.find<decltype(cublasGetStatusString)>("cublasGetStatusString");

  std::mutex mutex_;
  std::map<int, cublasHandle_t> handles_;
};

}  // namespace

bool multiply_with_cublas(Launch& launch, const MatrixProduct& product) {
  const std::optional<Gemm> gemm = as_gemm(product);
  if (!is(product.dtype(), kFloating) || !gemm) return false;
  MatrixProduct rest = product;
  const BatchAxis axis = take_longest_axis(rest);
  if (axis.extent > kLargestBlasInteger || std::min(axis.strides.a, axis.strides.b) < 0) {
    return false;
  }
  instance<Cublas>().multiply(launch, rest, axis, *gemm);
  return true;
}

}  // namespace tercet::impl::cuda

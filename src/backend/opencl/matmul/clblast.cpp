#include "backend/opencl/matmul/clblast.hpp"

#include <clblast_c.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "backend/common/matmul.hpp"
#include "backend/common/shared_library.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {
namespace {

// The functions for one dtype.
template <class Multiply>
struct Routine {
  Routine(const SharedLibrary& library, const std::string& letter)
      : multiply(library.find<Multiply>(("CLBlast" + letter + "gemmWithTempBuffer").c_str())),
        measure(library.find<decltype(CLBlastSGemmTempBufferSize)>(
            ("CLBlast" + letter + "GemmTempBufferSize").c_str())) {}

  Multiply* multiply;
  decltype(CLBlastSGemmTempBufferSize)* measure;
};

struct Routines {
  SharedLibrary library{"CLBlast", {"libclblast.so.1"}};
  Routine<decltype(CLBlastSgemmWithTempBuffer)> float32{library, "S"};
  Routine<decltype(CLBlastDgemmWithTempBuffer)> float64{library, "D"};
  Routine<decltype(CLBlastCgemmWithTempBuffer)> complex64{library, "C"};
  Routine<decltype(CLBlastZgemmWithTempBuffer)> complex128{library, "Z"};

  // Its caches of programs and of tuning results break when threads fill them at once.
  std::mutex mutex;
};

// Null if the library is missing.
Routines* find_routines() {
  static Routines* const found = []() -> Routines* {
    try {
      return &instance<Routines>();
    } catch (const Error&) {
      return nullptr;
    }
  }();
  return found;
}

// Its kernels index in 32 bits from the start of each buffer. That of its padded copies holds all
// three matrices, and half of the range is left for the padding.
bool fits_32_bits(const MatrixProduct& product) {
  const auto end_of = [](const Matrices& matrices, std::int64_t rows, std::int64_t columns) {
    const View& corners = matrices.corners;
    std::int64_t end =
        corners.offset + rows * matrices.row_stride + columns * matrices.column_stride;
    for (int axis = 0; axis < corners.shape.rank(); ++axis) {
      end += (corners.shape[axis] - 1) * std::max<std::int64_t>(corners.strides[axis], 0);
    }
    return end;
  };
  const std::int64_t rows = product.rows, columns = product.columns, depth = product.depth;
  return std::max({end_of(product.a, rows, depth), end_of(product.b, depth, columns),
                   end_of(product.c, rows, columns),
                   2 * (rows * depth + depth * columns + rows * columns)}) <= kLargestBlasInteger;
}

bool is_refusal(CLBlastStatusCode status) {
  return status == CLBlastInvalidLocalThreadsTotal || status == CLBlastInvalidLocalThreadsDim ||
         status == CLBlastInvalidLocalMemUsage;
}

CLBlastTranspose transposition(const BlasLayout& layout) {
  return layout.is_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

template <class Number, class Multiply>
bool multiply_each(Launch& launch, const Routine<Multiply>& routine, const MatrixProduct& product,
                   const Gemm& gemm, Number one) {
  const View &a = product.a.corners, &b = product.b.corners, &c = product.c.corners;
  const ProductBatch batch = batch_of(product);
  cl_command_queue queue = queue_of(launch).handle();
  View copies{};
  std::size_t room = 0;
  for (std::int64_t index = 0; index < batch.count; ++index) {
    const ProductOffsets at = batch_offsets(&batch, index);
    std::size_t needed = 0;
    check(routine.measure(CLBlastLayoutRowMajor, transposition(gemm.a), transposition(gemm.b),
                          product.rows, product.columns, product.depth, a.offset + at.a,
                          gemm.a.pitch, b.offset + at.b, gemm.b.pitch, c.offset + at.c,
                          gemm.c_pitch, &queue, &needed),
          "planning a product with CLBlast");
    if (needed > room) {
      room = needed;
      copies = launch.scratch({static_cast<std::int64_t>(room)}, DType::uint8);
    }
    const CLBlastStatusCode status = routine.multiply(
        CLBlastLayoutRowMajor, transposition(gemm.a), transposition(gemm.b), product.rows,
        product.columns, product.depth, one, static_cast<cl_mem>(a.memory), a.offset + at.a,
        gemm.a.pitch, static_cast<cl_mem>(b.memory), b.offset + at.b, gemm.b.pitch,
        product.adds ? one : Number{}, static_cast<cl_mem>(c.memory), c.offset + at.c, gemm.c_pitch,
        &queue, nullptr, static_cast<cl_mem>(copies.memory));
    if (index == 0 && is_refusal(status)) return false;
    check(status, "multiplying with CLBlast");
  }
  return true;
}

}  // namespace

bool multiply_with_clblast(Launch& launch, const MatrixProduct& product) {
  // On a device with small groups it would compile for seconds, print a complaint and refuse.
  const bool has_large_groups = queue_of(launch).context().group_size(kLargestGroup) >= 256;
  const std::optional<Gemm> gemm = as_gemm(product);
  if (!has_large_groups || !is_blas_dtype(product.dtype()) || !gemm || !fits_32_bits(product)) {
    return false;
  }
  Routines* routines = find_routines();
  if (routines == nullptr) return false;

  const std::scoped_lock lock(routines->mutex);
  switch (product.dtype()) {
    case DType::float32: return multiply_each(launch, routines->float32, product, *gemm, 1.F);
    case DType::float64: return multiply_each(launch, routines->float64, product, *gemm, 1.);
    case DType::complex64:
      return multiply_each(launch, routines->complex64, product, *gemm, cl_float2{{1, 0}});
    default: return multiply_each(launch, routines->complex128, product, *gemm, cl_double2{{1, 0}});
  }
}

}  // namespace tercet::impl::opencl

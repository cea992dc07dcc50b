// What a backend implements. The core decides and backends execute: a kernel gets checked
// arguments and allocated outputs, and is never called with nothing to do.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "backend/launch.hpp"

namespace tercet::impl {

// The families of kernels. Each is defined in the header of its name, which only its own sources
// include, and each backend has a function NAME_kernels that returns its implementation.
#define TERCET_FAMILIES(ROW)                  \
  ROW(copy, CopyKernels)                      \
  ROW(expression, ExpressionKernels)          \
  ROW(index, IndexKernels)                    \
  ROW(reduce, ReduceKernels)                  \
  ROW(scan, ScanKernels)                      \
  ROW(sort, SortKernels)                      \
  ROW(matmul, MatmulKernels)                  \
  ROW(random, RandomKernels)                  \
  ROW(unwrap, UnwrapKernels)                  \
  ROW(wrap, WrapKernels)                      \
  ROW(pool, PoolKernels)                      \
  ROW(average, AverageKernels)                \
  ROW(unpool, UnpoolKernels)                  \
  ROW(roi, RoiKernels)                        \
  ROW(roi_align, RoiAlignKernels)             \
  ROW(nms, NmsKernels)                        \
  ROW(sample, SampleKernels)                  \
  ROW(sample_backward, SampleBackwardKernels) \
  ROW(resize, ResizeKernels)                  \
  ROW(blur, BlurKernels)                      \
  ROW(sift, SiftKernels)                      \
  ROW(match, MatchKernels)                    \
  ROW(homography, HomographyKernels)

#define TERCET_DECLARE_FAMILY(name, Family) const Family& name##_kernels();
#define TERCET_GET_FAMILY(name, Family) name##_kernels(),

#define TERCET_ROW(name, Family) struct Family;
TERCET_FAMILIES(TERCET_ROW)
#undef TERCET_ROW

struct Kernels {
#define TERCET_ROW(name, Family) const Family& name;  // NOLINT(bugprone-macro-parentheses)
  TERCET_FAMILIES(TERCET_ROW)
#undef TERCET_ROW
};

// The one object of a class. It is never destroyed, so ops still work during exit.
template <class Class>
Class& instance() {
  static auto* const object = new Class;
  return *object;
}

struct Hardware {
  std::string name;
  std::int64_t total_memory;
  bool is_gpu;
  bool has_float64;
};

// One device. Making a Driver is cheap; contexts wait until the first queue or allocation.
class Driver : Interface {
 public:
  virtual ~Driver() = default;

  virtual Hardware hardware() const = 0;
  virtual Kernels kernels() const = 0;
  virtual std::unique_ptr<Queue> make_queue() = 0;

  // Throws a memory fault when the device is full.
  virtual void* allocate(std::int64_t bytes) = 0;

  // Work that uses the memory may still be queued, and must be able to finish.
  virtual void release(void* memory) noexcept = 0;
};

using Drivers = std::vector<std::unique_ptr<Driver>>;

// The CPU backend is linked into the library.
Drivers find_cpu_drivers();

// The others are modules, which export one constant of this type, named tercet_module.
struct Module {
  // A digest of the headers that both sides were built from. It stays the first member.
  const char* interface_digest;

  // Throws, saying why, instead of returning none.
  Drivers (*find_drivers)();
};

}  // namespace tercet::impl

// What a backend implements. The core decides and backends execute: a kernel gets checked
// arguments and allocated outputs, and is never called with nothing to do.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "backend/launch.hpp"

namespace tercet::impl {

// Each family is defined in the header of its name, which only its own sources include.
struct CopyKernels;
struct ExpressionKernels;
struct IndexKernels;
struct ReduceKernels;
struct ScanKernels;
struct SortKernels;
struct MatmulKernels;
struct RandomKernels;
struct UnwrapKernels;
struct PoolKernels;
struct RoiKernels;
struct SampleKernels;
struct BlurKernels;
struct SiftKernels;

struct Kernels {
  const CopyKernels& copy;
  const ExpressionKernels& expression;
  const IndexKernels& index;
  const ReduceKernels& reduce;
  const ScanKernels& scan;
  const SortKernels& sort;
  const MatmulKernels& matmul;
  const RandomKernels& random;
  const UnwrapKernels& unwrap;
  const PoolKernels& pool;
  const RoiKernels& roi;
  const SampleKernels& sample;
  const BlurKernels& blur;
  const SiftKernels& sift;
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

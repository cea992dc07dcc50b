// The memory layout of DLPack's tensors, which is fixed within major version 1. Distributions carry
// headers that are too old, so it is stated here. The names differ, so both can be included at
// once.
#pragma once

#include <cstdint>

namespace tercet::impl::dlpack {

inline constexpr std::uint32_t kMajorVersion = 1;

enum DeviceType : std::int32_t {  // NOLINT(performance-enum-size): the ABI fixes it.
  kCpu = 1,
  kCuda = 2,
  kCudaPinned = 3,
  kOpencl = 4,
  kCudaManaged = 13,
};

enum TypeCode : std::uint8_t {
  kInt = 0,
  kUint = 1,
  kFloat = 2,
  kBfloat = 4,
  kComplex = 5,
  kBool = 6,
};

inline constexpr std::uint64_t kReadOnly = 1;
inline constexpr std::uint64_t kIsCopied = 2;

// Streams that are not handles, as the array API standard numbers them.
inline constexpr std::int64_t kNoStream = -1;
inline constexpr std::int64_t kLegacyStream = 1;

struct Place {
  std::int32_t type;
  std::int32_t id;
};

struct ElementType {
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;

  bool operator==(const ElementType&) const = default;
};

struct Tensor {
  void* data;
  Place place;
  std::int32_t rank;
  ElementType element;
  const std::int64_t* shape;
  const std::int64_t* strides;  // In elements. Null means row-major.
  std::uint64_t byte_offset;
};

struct Legacy {
  Tensor tensor;
  void* context;
  void (*deleter)(Legacy*);
};

// Under another major version, only the deleter may be used.
struct Versioned {
  std::uint32_t major_version, minor_version;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

}  // namespace tercet::impl::dlpack

// DLPack's tensors, as a test looks into them.
#pragma once

#include <memory>

#include "../../src/ops/dlpack_abi.hpp"
#include "tercet/dlpack.hpp"

namespace tercet::test {

namespace dlpack = impl::dlpack;

struct CallDeleter {
  void operator()(auto* managed) const { managed->deleter(managed); }
};

inline std::unique_ptr<dlpack::Versioned, CallDeleter> opened(DLManagedTensorVersioned* tensor) {
  return {reinterpret_cast<dlpack::Versioned*>(tensor), {}};
}

inline std::unique_ptr<dlpack::Legacy, CallDeleter> opened(DLManagedTensor* tensor) {
  return {reinterpret_cast<dlpack::Legacy*>(tensor), {}};
}

// Another library's vector of int32, which counts the calls of its deleter.
struct Produced {
  Produced(void* data, dlpack::Place place, std::int64_t count)
      : extent(count),
        managed{
            .major_version = 1,
            .minor_version = 0,
            .context = this,
            .deleter =
                [](dlpack::Versioned* self) { ++static_cast<Produced*>(self->context)->deletions; },
            .flags = 0,
            .tensor = {data, place, 1, {0, 32, 1}, &extent, nullptr, 0}} {}
  Produced(const Produced&) = delete;
  Produced& operator=(const Produced&) = delete;

  Array consume() { return from_dlpack(reinterpret_cast<DLManagedTensorVersioned*>(&managed)); }

  std::int64_t extent;
  dlpack::Versioned managed;
  int deletions = 0;
};

}  // namespace tercet::test

// The choices of pooling that both GPU backends make alike.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/pool_plan.h"
#include "backend/portable/unpool.h"

namespace tercet::impl {

// Each unrolled form is one more kernel to compile, which the rarer dtypes do not repay.
constexpr bool is_unrolled(DType dtype) { return is_pixel(dtype) && dtype != DType::float64; }

inline int channels_of(const View& images) { return static_cast<int>(images.shape[3]); }

// Each thread fetches several elements of the result of unpooling, since one is too little work.
inline std::int64_t fetching_threads(const UnpoolPiece& piece) { return (piece.length + 7) / 8; }

// Calls body(piece, owners) for each piece of the result of unpooling, with its owners all zero. A
// piece is what a cache holds, or one image, unless its owners would far outgrow the inputs.
template <class Body>
void for_each_unpooled_piece(Launch& launch, const View& values, const View& indices,
                             const View& images, const Body& body) {
  constexpr std::int64_t kCachedOwners = 1 << 22, kFewestOwners = 1 << 18;
  const std::int64_t count = values.size() / images.shape[0],
                     size = images.size() / images.shape[0];
  const std::int64_t allowed = std::max(3 * (values.bytes() + indices.bytes()) / 4, kFewestOwners);
  std::int64_t length = std::min({std::max(kCachedOwners, size), allowed, images.size()});
  if (length > size) length -= length % size;
  const View owners = launch.scratch({length}, DType::int32);
  for (std::int64_t begin = 0; begin < images.size(); begin += length) {
    const std::int64_t end = std::min(begin + length, images.size()), first_image = begin / size;
    launch.queue().fill_zero(owners);
    body(UnpoolPiece{divider_of(count), divider_of(size), divider_of(channels_of(images)),
                     size / channels_of(images), first_image,
                     ((end - 1) / size + 1 - first_image) * count, begin - first_image * size,
                     end - begin},
         owners);
  }
}

}  // namespace tercet::impl

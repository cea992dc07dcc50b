// A std::vector that starts on a cache line, so that no whole vector in it straddles two.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace tercet::impl::cpu {

template <class T>
struct LineAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.
  static constexpr std::align_val_t kLine{64};

  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kLine)); }
  void deallocate(T* memory, std::size_t /*count*/) { operator delete(memory, kLine); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, LineAllocator<T>>;

}  // namespace tercet::impl::cpu

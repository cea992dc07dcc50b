#pragma once

#include <cstdint>
#include <type_traits>

#include "backend/sort.hpp"

namespace tercet::impl::cuda {

// The type that entry_key_for names.
template <class Word>
using KeyFor = std::conditional_t<sizeof(Word) == 8, std::uint64_t, std::uint32_t>;

// As SortKernels::sort, by a radix sort.
void sort_long_rows(Launch& launch, const SortViews& views, Ordering ordering);

}  // namespace tercet::impl::cuda

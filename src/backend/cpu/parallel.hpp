// The one way in which CPU kernels get threads.
#pragma once

#include <cstdint>

namespace tercet::impl::cpu {

// How many threads parallel_for may use here. Results must not depend on it.
int thread_count();

using RangeFunction = void (*)(const void* context, std::int64_t begin, std::int64_t end);
void run_ranges(std::int64_t count, std::int64_t item_cost, RangeFunction function,
                const void* context);

// Calls body(begin, end) on ranges that cover 0..count-1. The cost of an item is roughly the bytes
// that it moves; small work stays on the calling thread. An exception comes back to the caller.
template <class Body>
void parallel_for(std::int64_t count, std::int64_t item_cost, const Body& body) {
  const RangeFunction function = [](const void* context, std::int64_t begin, std::int64_t end) {
    (*static_cast<const Body*>(context))(begin, end);
  };
  run_ranges(count, item_cost, function, &body);
}

}  // namespace tercet::impl::cpu

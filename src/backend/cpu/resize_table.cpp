#include "backend/cpu/resize_table.hpp"

#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {

template <class Real>
ResizeTable<Real>::ResizeTable(const ResizeAxis& axis, int lanes)
    : taps(axis.taps),
      firsts(round_up(axis.bands.count, lanes), first_tap(axis, axis.bands.count - 1)),
      weights(firsts.size() * taps) {
  // A weight takes about as long as moving this many bytes.
  constexpr std::int64_t kCost = 8;
  const Divider by_lanes = divider_of(lanes);
  parallel_for(axis.bands.count, kCost, [&](int begin, int end) {
    for (int position = begin; position < end; ++position) {
      firsts[position] = first_tap(axis, position);
    }
  });

  // Both directions go by the forward pass's outputs, since each has its own total.
  const std::int64_t cost = kCost * std::ssize(weights) / axis.forward.count;
  parallel_for(axis.forward.count, cost, [&](int begin, int end) {
    for (int output = begin; output < end; ++output) {
      const Range band = band_of(axis.forward, output);
      Real total = 0;
      band_total(axis, output, band, &total);
      for (int input = band.begin; input < band.end; ++input) {
        const int position = axis.is_transposed ? input : output;
        const std::int64_t tap = (axis.is_transposed ? output : input) - firsts[position];
        const Division block = divide(position, by_lanes);
        weights[(block.quotient * taps + tap) * lanes + block.remainder] =
            band_weight(axis, output, input, band, total);
      }
    }
  });
}

template struct ResizeTable<float>;
template struct ResizeTable<double>;

}  // namespace tercet::impl::cpu

#include "backend/cpu/wrap_row.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {

RowPlan::RowPlan(const WrapAxis& columns, Range strip, int phases, int parts, int lane_bytes,
                 int lanes)
    : steps{lane_bytes, lanes} {
  const WindowAxis axis = columns.cover.axis;
  const std::int64_t span = std::int64_t{lanes / parts} * phases;  // Of a vector's pixels.
  // Pixels that miss no window at either end have the taps of those a whole number of strides away.
  const std::int64_t plain_begin = std::max<std::int64_t>(
      std::int64_t{axis.size - 1} * axis.dilation - axis.before, strip.begin);
  const std::int64_t plain_end =
      std::min<std::int64_t>(std::int64_t{axis.count} * axis.stride - axis.before, strip.end);
  const std::int64_t period = std::lcm<std::int64_t>(span, axis.stride);
  const std::int64_t period_terms = period / axis.stride * columns.window_pitch * parts;

  std::vector<Wanted> wanted(lanes);
  const auto add_vector = [&](std::int64_t x) {
    const std::int64_t at = x - strip.begin;
    const std::int64_t first =
        at % phases * divide_up(strip.end - strip.begin, phases) + at / phases;
    const auto count = static_cast<int>(divide_up(std::min(span, strip.end - x), phases)) * parts;
    if (x - period >= plain_begin && x + span <= plain_end) {
      const Output& same = vectors[vectors.size() - period / span];
      return Output{first * parts, same.shift + period_terms, count, same.steps_begin,
                    same.steps_end};
    }
    // A lane takes its terms in the order of their places, which for fold is that of their taps.
    std::ranges::fill(wanted, Wanted{});
    for (int lane = 0; lane < count; ++lane) {
      const WrapTerms terms = wrap_terms(columns, static_cast<int>(x) + lane / parts * phases);
      const std::int64_t last = terms.offset + (terms.count - 1) * columns.term_pitch;
      wanted[lane] = {std::min(terms.offset, last) * parts + lane % parts, terms.count};
    }
    const int begin = steps.size();
    steps.add_vector(wanted, std::abs(columns.term_pitch) * parts, INT64_MAX);
    return Output{first * parts, 0, count, begin, steps.size()};
  };
  for (int phase = 0; phase < phases; ++phase) {
    for (std::int64_t x = strip.begin + phase; x < strip.end; x += span) {
      const Output output = vectors.emplace_back(add_vector(x));
      if (output.steps_begin == output.steps_end) continue;
      reach = std::max(reach, output.shift + steps.loads[output.steps_end - 1] + lanes);
    }
  }
}

}  // namespace tercet::impl::cpu

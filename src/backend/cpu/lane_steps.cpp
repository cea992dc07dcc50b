#include "backend/cpu/lane_steps.hpp"

#include <algorithm>
#include <cstring>

namespace tercet::impl::cpu {
namespace {

// Serves the lanes that a load from `start` reaches. Returns the first place that is still wanted.
template <class Index>
std::int64_t serve(std::span<Wanted> lanes, std::int64_t start, int reach, std::int64_t pitch,
                   std::uint8_t* table) {
  std::int64_t next = INT64_MAX;
  for (Wanted& lane : lanes) {
    const bool is_served = lane.place < start + reach;
    const auto index = static_cast<Index>(is_served ? lane.place - start : -1);
    std::memcpy(table, &index, sizeof index);
    table += sizeof index;
    if (is_served) lane.place = --lane.count > 0 ? lane.place + pitch : INT64_MAX;
    next = std::min(next, lane.place);
  }
  return next;
}

}  // namespace

void LaneSteps::add_vector(std::span<Wanted> lanes, std::int64_t pitch, std::int64_t last_load) {
  const auto wide = lane_bytes == 4 ? serve<std::int32_t> : serve<std::int64_t>;
  const auto serve_lanes = lane_bytes == 1 ? serve<std::int8_t> : wide;
  std::int64_t next = INT64_MAX;
  for (Wanted& lane : lanes) {
    if (lane.count == 0) lane.place = INT64_MAX;
    next = std::min(next, lane.place);
  }
  const int first = size();
  while (next != INT64_MAX) {
    const std::size_t table = tables.size();
    tables.resize(table + lanes.size() * lane_bytes);
    const bool is_in_reach = size() > first && next < loads.back() + reach;
    loads.push_back(is_in_reach ? loads.back() : std::min(next, last_load));
    next = serve_lanes(lanes, loads.back(), reach, pitch, &tables[table]);
  }
}

}  // namespace tercet::impl::cpu

#include "backend/cpu/resize_table.hpp"

#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {
namespace {

// A weight takes about as long as moving this many bytes.
constexpr std::int64_t kWeightCost = 256;

}  // namespace

template <class Real>
ResizeTable<Real>::ResizeTable(const ResizeAxis& axis, Range panel)
    : taps(axis.taps), firsts(panel.end - panel.begin), weights(firsts.size() * taps) {
  parallel_for(size(), kWeightCost * taps, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) {
      const int position = panel.begin + static_cast<int>(at);
      firsts[at] = first_tap(axis, position);
      fill_weights(axis, position, firsts[at], taps, &weights[at * taps], 1);
    }
  });
}

template <class Real>
ChunkTable<Real>::ChunkTable(const ResizeAxis& axis, int chunk_taps, Range panel)
    : chunks(panel.end - panel.begin),
      pitch(is_mean(axis) ? 0 : least(axis.taps, chunk_taps)),
      weights(chunks.size() * pitch + least(axis.taps, chunk_taps), 1) {
  const Divider by_chunks = divider_of(divide_up(axis.taps, chunk_taps));
  parallel_for(std::ssize(chunks), kWeightCost * pitch, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) {
      const ResizeChunk chunk = chunk_of(axis.bands, by_chunks, chunk_taps, panel.begin + at);
      chunks[at] = {chunk.first, chunk.taps,
                    static_cast<Real>(is_mean(axis) ? chunk.band_taps : 1)};
      if (is_mean(axis)) continue;
      fill_weights(axis, chunk.position, chunk.first, chunk.taps, &weights[at * pitch], 1);
    }
  });
}

template struct ResizeTable<float>;
template struct ResizeTable<double>;
template struct ChunkTable<float>;
template struct ChunkTable<double>;

}  // namespace tercet::impl::cpu

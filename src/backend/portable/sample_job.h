// What a group gathers at a time, and which points it goes through. This builds on sample_chain.h
// and sample_lists.h.
#pragma once

// One series of channels of a tile or a slice. One item works this out for its group. The pointers
// are those of the first channel.
TERCET_STRUCT(Job) {
  TERCET_GLOBAL const T* grad;
  TERCET_GLOBAL const Real* map;
  TERCET_GLOBAL T* corner;   // Of the result.
  TERCET_GLOBAL Real* part;  // [channel, pixel]. If there is one, it takes the sums.
  TERCET_GLOBAL const int* list;
  int first, width;     // As in Candidates.
  uint32_t reciprocal;  // Of the width, rounded down.
  int begin, end;       // Among the candidates.
  int channels;
  int is_packed_chunk;           // Whether there is one chunk, of channels that lie side by side.
  int left, top, columns, rows;  // Of the tile.
  Range bins[kBins];
};

// Where the tile's first pixel lies in a channel of the result.
TERCET_THREAD_FUNCTION int64_t corner_of(Tile tile, int channel, Sampling sampling, Steps steps) {
  return tile.image * sampling.channels * (sampling.height * sampling.width) +
         (int64_t)channel * steps.channel + (tile.top * sampling.width + tile.left) * steps.pixel;
}

// Takes a tile, unless it has to be put off, or if `is_late` a slice.
TERCET_THREAD_FUNCTION void place_job(TERCET_LOCAL Job* job, TERCET_GLOBAL const T* grad,
                                      TERCET_GLOBAL const Real* maps, Ledger ledger, Lists lists,
                                      TERCET_GLOBAL Real* parts, TERCET_GLOBAL T* grad_images,
                                      Sampling sampling, BackwardPlan plan, bool is_late,
                                      int64_t index) {
  // What the survey read last may still be in the cache.
  const int64_t last = plan.tiles * plan.by_series.divisor - 1;
  const Division series = divide(is_late ? index : last - index, plan.by_series);
  TileSlice slice = {0, 0, 1, 0};
  if (is_late) slice = lists.slices[series.quotient];
  const int64_t tile_index = is_late ? slice.tile : series.quotient;
  const Reach reach = ledger.reaches[tile_index];
  const Tile tile = tile_at(tile_index, plan);
  const int channel = (int)series.remainder * plan.series_channels, points = point_count(sampling);
  job->grad = grad + tile.image * sampling.channels * points + (int64_t)channel * plan.grad.channel;
  job->map = maps + tile.image * map_size(sampling);
  job->corner = grad_images + corner_of(tile, channel, sampling, plan.grad_images);
  job->part = 0;
  job->channels = least(plan.series_channels, sampling.channels - channel);
  job->left = tile.left;
  job->top = tile.top;
  job->columns = least(kPixelSide, sampling.width - tile.left);
  job->rows = least(kPixelSide, sampling.height - tile.top);

  Candidates candidates = rectangle_of(reach, sampling, plan);
  const bool is_listed = candidates.count > plan.longest_scan;
  job->first = candidates.first;
  job->width = is_listed ? 0 : candidates.width;
  job->reciprocal = 0xFFFFFFFFU / (uint32_t)candidates.width;
  job->begin = 0;
  job->end = candidates.count;
  if (is_late) {
    if (is_listed) {
      candidates = list_of(tile, lists, plan);
      job->list = lists.points + tile.image * points;
      for (int which = 0; which < kBins; ++which)
        job->bins[which] = bin_of(tile, which, lists, plan);
    }
    const int length = candidates.count / slice.count;
    job->begin = slice.number * length;
    job->end = slice.number + 1 < slice.count ? (slice.number + 1) * length : candidates.count;
    const int64_t part = slice.first_part + slice.number;
    if (slice.count > 1) job->part = parts + (part * sampling.channels + channel) * kTilePixels;
  } else if (candidates.count > kSliceLength) {
    job->channels = job->end = 0;
    atomic_max(ledger.counts + kIsAnyPutOff, 1);
    if (is_listed) atomic_max(&ledger.images[tile.image].needs_list, 1);
  }
  job->is_packed_chunk =
      plan.grad.is_packed && job->channels > 2 * kQuad && is_inside(candidates.count - 1, kChunk);
}

TERCET_THREAD_FUNCTION int listed_point(TERCET_LOCAL const Job* job, int number) {
  TERCET_LOCAL const Range* bin = job->bins;
#pragma unroll 1
  for (; number >= bin->end - bin->begin; ++bin) number -= bin->end - bin->begin;
  const int entry = job->list[bin->begin + number];
  if (entry < 0) return ~entry;
  return bin == job->bins ? entry : -1;
}

TERCET_THREAD_FUNCTION int row_of(uint32_t number, uint32_t width, uint32_t reciprocal) {
  const uint32_t guess = mul_hi(number, reciprocal);
  return (int)(number - guess * width >= width ? guess + 1 : guess);
}

// The points of the item's slots, or -1.
TERCET_THREAD_FUNCTION void find_points(TERCET_LOCAL const Job* job, int begin, BackwardPlan plan,
                                        int* points) {
  const int width = job->width, end = job->end, number = begin + TERCET_GROUP_ITEM;
  const int row = row_of(number, width, job->reciprocal), skipped = plan.pitch - width;
  const int rows = row_of(kGroup, width, job->reciprocal);
  uint32_t column = number - row * width, point = job->first + number + (uint32_t)row * skipped;
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    points[turn] = turn * kGroup < end - number ? (int)point : -1;
    column += kGroup - rows * width;
    point += kGroup + (uint32_t)rows * skipped;
    if (column >= (uint32_t)width) column -= width, point += skipped;
  }
  if (width != 0) return;
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    points[turn] = begin + own_slot(turn) < end ? listed_point(job, begin + own_slot(turn)) : -1;
  }
}

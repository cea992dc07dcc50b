// The image's gradient on a GPU, a square at a time. Each thread sums what one cell gives to each
// of its taps, so a point is read once. The sums meet in local memory, where each thread then
// collects those of one pixel. This builds on sample_crowd.h.
#pragma once

enum { kGathered = kTaps == 4 ? 1 : 4 };  // gathered_channels, as a constant.
enum { kCellSums = (int)kGathered * kArea };
enum { kStagedSums = (int)kCellSums * kTileThreads };

// The twist keeps both a patch of 8 x 4 and two whole rows in different banks.
TERCET_THREAD_FUNCTION int staged_at(int sum, int x, int y) {
  return sum * kTileThreads + y * kTileSide + (x ^ (y & 2) << 2);
}

// `grad` is that of the tile's first channel.
TERCET_THREAD_FUNCTION void sum_chain(TERCET_GLOBAL const T* grad, TERCET_GLOBAL const Real* map,
                                      Chains chains, int key, int channels, Sampling sampling,
                                      Real* sums) {
  T incoming[kGathered];
  clear_elements(incoming, kGathered);
#pragma unroll 1
  for (int length = 0; length < longest_chain(kTaps) && key != 0 && key != kGivenUp; ++length) {
    const int element = flip_key(key);
    key = chains.links[element];
#pragma unroll
    for (int i = 0; i < kGathered; ++i) {
      if (i < channels) incoming[i] = grad[i * (int64_t)point_count(sampling) + element];
    }
    const Point point = place_point(coordinates_of(map, element, sampling), sampling);
#pragma unroll
    for (int at = 0; at < kCellSums; ++at) {
      const Real weight = point.x.weights[at % kTaps] * point.y.weights[at / kTaps % kTaps];
      sums[at] = fma(weight, widen(incoming[at / kArea]), sums[at]);
    }
  }
  if (key != 0) report_crowding(chains);
}

TERCET_THREAD_FUNCTION void sum_tallies(TERCET_GLOBAL const uint32_t* words, int copies,
                                        int channels, ChainPlan plan, Sampling sampling,
                                        Real* sums) {
  const int64_t stride = tally_stride(sampling);
#pragma unroll 1
  for (int copy = 0; copy < copies; ++copy, words += kTallyWords * stride) {
#pragma unroll
    for (int at = 0; at < kCellSums; ++at) {
      if (at / kArea < channels) sums[at] += value_of_tally(words + at, stride, plan.bits);
    }
  }
}

// The result is wrong if this reports crowding, and is made again once the tallies are there.
TERCET_THREAD_FUNCTION void stage_cell(TERCET_GLOBAL const T* grad, TERCET_GLOBAL const Real* maps,
                                       TERCET_GLOBAL int* memory,
                                       TERCET_GLOBAL const uint32_t* tallies, Sampling sampling,
                                       ChainPlan plan, PixelTile tile, int thread,
                                       TERCET_LOCAL Real* staged) {
  const int x = square_column(thread), y = square_row(thread);
  const int channels = least(sampling.channels - tile.first_channel, kGathered);
  const Chains chains = chains_of(memory, tile.image, plan, sampling);
  const int cell = cell_at(tile.left + x, tile.top + y, sampling);
  const int head = cell >= 0 ? chains.heads[cell] : 0;
  Real sums[kCellSums] = {0};
  if (head >= 0) {
    const int64_t plane = tile.image * sampling.channels + tile.first_channel;
    sum_chain(grad + plane * point_count(sampling), maps + tile.image * map_size(sampling), chains,
              head, channels, sampling, sums);
  } else {
    const int copies = copies_of_tallies(*chains.crowded_count, plan);
    tallies += tallies_before(tile.image, head, copies, plan, sampling);
    sum_tallies(tallies + (int64_t)tile.first_channel * kArea, copies, channels, plan, sampling,
                sums);
  }
#pragma unroll
  for (int at = 0; at < kCellSums; ++at) {
    if (at / kArea < channels) staged[staged_at(at, x, y)] = sums[at];
  }
}

TERCET_THREAD_FUNCTION void collect_pixel(TERCET_LOCAL const Real* staged,
                                          TERCET_GLOBAL T* grad_images, Sampling sampling,
                                          PixelTile tile, int thread) {
  const int x = thread & (kTileSide - 1), y = thread / kTileSide;
  const int side = (int)kTileSide + 1 - kTaps;
  if (x >= least(side, sampling.width - tile.left)) return;
  if (y >= least(side, sampling.height - tile.top)) return;
  const int64_t pixels = sampling.height * sampling.width;
  grad_images += (tile.image * sampling.channels + tile.first_channel) * pixels +
                 ((tile.top + y) * sampling.width + tile.left + x);
#pragma unroll
  for (int i = 0; i < kGathered; ++i) {
    if (tile.first_channel + i >= sampling.channels) continue;
    Real sum = 0;
#pragma unroll
    for (int tap = 0; tap < kArea; ++tap) {
      sum += staged[staged_at(i * kArea + tap, x + kTaps - 1 - tap % kTaps,
                              y + kTaps - 1 - tap / kTaps)];
    }
    grad_images[i * pixels] = narrow(sum);
  }
}

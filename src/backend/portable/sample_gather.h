// The gradient of one tile of pixels, a few channels at a time. Once a chunk of points is staged,
// each item walks the chains of the cells around its own pixels, which lie in a column. Further
// channels use the same chains if there is only one chunk. This builds on sample_stage.h.
#pragma once

enum { kOwnRows = (int)kTilePixels / kGroup };

// The pixels that an item sums: the nth column of kOwnRows in the tile.
TERCET_STRUCT(Column) { int x, top; };

TERCET_THREAD_FUNCTION Column column_at(int number) {
  const Column column = {number & (kPixelSide - 1), (number >> kPixelShift) * kOwnRows};
  return column;
}

// An index that is not a constant would move the weights out of their registers.
TERCET_THREAD_FUNCTION Real weight_of(const Real* weights, int tap) {
  const Real first = weights[0], second = weights[1];
  if (kTaps < 4) return tap == 0 ? first : second;
  Real weight = 0;
#pragma unroll
  for (int i = 0; i < kTaps; ++i) weight = fma(weights[i], (Real)(i == tap), weight);
  return weight;
}

// Adds the cell whose last taps lie (right, down) from the column's first pixel. The gradients are
// the staged ones, unless `is_direct`, which is a constant.
TERCET_THREAD_FUNCTION void add_chain(TERCET_LOCAL const Stage* stage, Column column, int right,
                                      int down, bool is_direct, TERCET_GLOBAL const T* grad,
                                      Sampling sampling, Channels* sums) {
  const int x = column.x + right, y = column.top + down;
#pragma unroll 1
  for (int key = stage->chains.links[y * kCellSide + x]; key != 0; key = stage->chains.links[key]) {
    const Channels incoming =
        is_direct
            ? widen_all(*(TERCET_GLOBAL const Elements*)(grad + stage->offsets[key - kFirstKey]))
            : stage->incoming[key - kFirstKey];
    Real across[4] = {1}, along[4] = {1};
    if (kTaps > 1) {
      const Pair shares = stage->shares[key - kFirstKey];
      tap_weights(shares.x, kTaps, across);
      tap_weights(shares.y, kTaps, along);
    }
    if (kTaps == 4) {
      fold_padding(across, stage->job.left + x - 3, sampling.width, sampling);
      fold_padding(along, stage->job.top + y - 3, sampling.height, sampling);
    }
#pragma unroll
    for (int row = 0; row < kOwnRows; ++row) {
      const int tap = kTaps - 1 + row - down;
      if (!is_inside(tap, kTaps)) continue;
      const Real weight = weight_of(across, kTaps - 1 - right) * along[tap];
#pragma unroll
      for (int i = 0; i < kGathered; ++i)
        sums[row].of[i] = fma(weight, incoming.of[i], sums[row].of[i]);
    }
  }
}

// Each column starts at a cell of its own choice, so that neighbours walk a chain together.
TERCET_THREAD_FUNCTION void add_chains(TERCET_LOCAL const Stage* stage, Column column,
                                       bool is_direct, TERCET_GLOBAL const T* grad,
                                       Sampling sampling, Channels* sums) {
  enum { kUnrolled = kTaps == 4 ? 1 : (int)kTaps };
#pragma unroll
  for (int down = 0; down < (int)kOwnRows + kTaps - 1; ++down) {
#pragma unroll kUnrolled
    for (int turn = 0; turn < kTaps; ++turn) {
      add_chain(stage, column, (turn - column.x) & (kTaps - 1), down, is_direct, grad, sampling,
                sums);
    }
  }
}

TERCET_THREAD_FUNCTION void write_part(TERCET_LOCAL const Job* job, Column column,
                                       const Channels* sums, int channel) {
  TERCET_GLOBAL Real* to =
      job->part + (int64_t)channel * kTilePixels + (column.top * kPixelSide + column.x);
#pragma unroll
  for (int at = 0; at < (int)kOwnRows * kGathered; ++at) {
    const int row = at / kGathered, i = at % kGathered;
    if (channel + i < job->channels) to[i * kTilePixels + row * kPixelSide] = sums[row].of[i];
  }
}

TERCET_THREAD_FUNCTION void write_sums(TERCET_LOCAL const Job* job, Column column,
                                       const Channels* sums, int channel, Sampling sampling,
                                       Steps steps) {
  const int channels = job->channels - channel;
  const int rows = column.x < job->columns ? job->rows - column.top : 0;
  TERCET_GLOBAL T* first = TERCET_KNOWN_GLOBAL(job->corner) + (int64_t)channel * steps.channel +
                           (column.top * sampling.width + column.x) * steps.pixel;
#pragma unroll
  for (int row = 0; row < kOwnRows; ++row, first += sampling.width * steps.pixel) {
    if (row >= rows) continue;
    Elements own;
#pragma unroll
    for (int i = 0; i < kGathered; ++i) own.of[i] = narrow(sums[row].of[i]);
    if (steps.is_packed) {
      *(TERCET_GLOBAL Elements*)first = own;
      continue;
    }
    TERCET_GLOBAL T* to = first;
#pragma unroll
    for (int i = 0; i < kGathered; ++i, to += steps.channel) {
      if (i == 0 || i < channels) *to = own.of[i];
    }
  }
}

// For channels that lie side by side, which neighbouring items take without staging them.
TERCET_THREAD_FUNCTION void gather_directly(TERCET_LOCAL const Stage* stage, Sampling sampling,
                                            BackwardPlan plan) {
  TERCET_LOCAL const Job* job = &stage->job;
  const int shift = least(31 - (int)clz((uint32_t)job->channels / kGathered), 3);
#pragma unroll 1
  TERCET_SHARE(item, kGroup << shift) {
    const Column column = column_at(item >> shift);
#pragma unroll 1
    for (int channel = (item & ((1 << shift) - 1)) * kGathered; channel < job->channels;
         channel += kGathered << shift) {
      Channels sums[kOwnRows] = {{{0}}};
      add_chains(stage, column, true, TERCET_KNOWN_GLOBAL(job->grad) + channel, sampling, sums);
      write_sums(job, column, sums, channel, sampling, plan.grad_images);
    }
  }
}

// Call it once the job has been placed. One loop goes over the chunks and the channels, since PoCL
// compiles barriers in nested loops very slowly.
TERCET_THREAD_FUNCTION void gather_job(TERCET_LOCAL Stage* stage, Sampling sampling,
                                       BackwardPlan plan) {
  TERCET_LOCAL const Job* job = &stage->job;
  TERCET_SYNC();
  const Column column = column_at(TERCET_GROUP_ITEM);
  const bool is_direct = kTaps < 4 && job->is_packed_chunk;
  TERCET_GLOBAL const T* grad = TERCET_KNOWN_GLOBAL(job->grad);
  int points[kSlots] = {0}, channel = 0, begin = job->begin;
  Channels sums[kOwnRows] = {{{0}}};
#pragma unroll 1
  do {
    const bool is_new = channel == 0 || job->end - job->begin > kChunk;
    stage_chunk(stage, begin, is_new, grad, job->channels - channel, sampling, plan, points);
    if (!is_direct) add_chains(stage, column, false, 0, sampling, sums);
    begin += kChunk;
    if (begin >= job->end) {
      if (job->part != 0) {
        write_part(job, column, sums, channel);
      } else if (!is_direct && job->channels > 0) {
        write_sums(job, column, sums, channel, sampling, plan.grad_images);
      }
      const Channels zeros = {{0}};
#pragma unroll
      for (int row = 0; row < kOwnRows; ++row) sums[row] = zeros;
      begin = job->begin;
      channel += kGathered;
      grad += kGathered * (int64_t)plan.grad.channel;
    }
    TERCET_SYNC();
  } while (channel < job->channels && !is_direct);

  if (is_direct) {
#pragma unroll
    for (int turn = 0; turn < kSlots; ++turn) {
      stage->offsets[own_slot(turn)] = points[turn] * plan.grad.pixel;
    }
  }
  TERCET_SYNC_IF(is_direct);
  if (is_direct) gather_directly(stage, sampling, plan);
  TERCET_SYNC();
}

// The index is that of a slice, a channel and a pixel. A tile's first slice stands for them all.
TERCET_THREAD_FUNCTION void add_parts(Lists lists, TERCET_GLOBAL const Real* parts,
                                      TERCET_GLOBAL T* grad_images, Sampling sampling,
                                      BackwardPlan plan, int64_t index) {
  const int64_t stride = (int64_t)sampling.channels * kTilePixels, element = index % stride;
  const TileSlice slice = lists.slices[index / stride];
  if (slice.number != 0 || slice.count == 1) return;
  const Tile tile = tile_at(slice.tile, plan);
  const int x = (int)(element % kPixelSide), y = (int)(element % kTilePixels / kPixelSide);
  if (tile.left + x >= sampling.width || tile.top + y >= sampling.height) return;
  parts += slice.first_part * stride + element;
  Real sum = 0;
#pragma unroll 8
  for (int part = 0; part < slice.count; ++part) sum += parts[part * stride];
  grad_images += corner_of(tile, (int)(element / kTilePixels), sampling, plan.grad_images);
  grad_images[(y * sampling.width + x) * plan.grad_images.pixel] = narrow(sum);
}

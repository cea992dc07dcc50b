// What one group of GPU threads does in ROI pooling, in CUDA and in OpenCL alike; see roi_plan.h.
// The backend's own element header comes first.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kPack = PACK };  // kGroup is that of roi_planar_group.h.
#define stream_out(to, from) (*(to) = *(from))
#else
template <class T, class Coordinate, int kPack, int kGroup>
struct RoiPoolGroup {
  using Real = std::conditional_t<sizeof(T) == 8, double, float>;
  using Key = decltype(cuda::widen(T{}));
  TERCET_GROUP_FUNCTION Key key_of(T value) { return cuda::widen(value); }
  TERCET_GROUP_FUNCTION bool beats(Key later, Key earlier) { return cuda::beats(later, earlier); }

  // The results are many times the features, which they would push out of the cache.
  template <class Packed>
  TERCET_GROUP_FUNCTION void stream_out(Packed* to, const Packed* from) {
    if constexpr (sizeof(Packed) == sizeof(int4)) {
      __stcs(reinterpret_cast<int4*>(to), *reinterpret_cast<const int4*>(from));
    } else {
      *to = *from;
    }
  }
#endif

#include "backend/portable/roi_tile.h"

enum { kSlots = kRoiTileBytes / (sizeof(T) > 4 ? sizeof(T) : 4), kPixelsInFlight = 2 };

typedef struct __attribute__((aligned(4 * kRoiPack))) {
  int lanes[kRoiPack];
} Winners;

typedef struct __attribute__((aligned(32))) {
  T values[kSlots];
  int winners[kSlots];
  Range lines[2 * kRoiSide];
} Shared;

// One flat walk over a bin, so that loads from several rows can be in flight.
typedef struct {
  int pixel, row_end, left;
} Walk;

// It stays on the last pixel, which cannot beat itself.
TERCET_GROUP_FUNCTION Walk step_on(Walk walk, int bin_width, int width) {
  if (walk.left-- > 0 && ++walk.pixel == walk.row_end) {
    walk.row_end += width;
    walk.pixel = walk.row_end - bin_width;
  }
  return walk;
}

// A NaN among the keys makes the result one. It costs less to look here than at each comparison.
TERCET_GROUP_FUNCTION Real mix_keys(const Channels* packs, Real mixed) {
  TERCET_UNROLL
  for (int i = 0; i < kItemChannels; i += 2) {
    mixed = fma((Real)key_of(packs[i / kPack].lanes[i % kPack]),
                (Real)key_of(packs[(i + 1) / kPack].lanes[(i + 1) % kPack]), mixed);
  }
  return mixed;
}

// Returns false if it may have met a NaN, which it does not order.
TERCET_GROUP_FUNCTION bool find_maxima(TERCET_GLOBAL const T* const* packs, RoiPlan plan, Walk walk,
                                       Channels* best, int* winners) {
  const int bin_width = walk.row_end - walk.pixel;
  TERCET_UNROLL
  for (int pack = 0; pack < kPacks; ++pack) best[pack] = read_pack(packs[pack], plan, walk.pixel);
  Real mixed = mix_keys(best, 0);
#pragma unroll 1
  while (walk.left > 0) {
    Channels values[kPixelsInFlight][kPacks];
    int pixels[kPixelsInFlight];
    TERCET_UNROLL
    for (int next = 0; next < kPixelsInFlight; ++next) {
      walk = step_on(walk, bin_width, plan.shape.width);
      pixels[next] = walk.pixel;
      TERCET_UNROLL
      for (int pack = 0; pack < kPacks; ++pack) {
        values[next][pack] = read_pack(packs[pack], plan, walk.pixel);
      }
    }
    TERCET_UNROLL
    for (int next = 0; next < kPixelsInFlight; ++next) {
      mixed = mix_keys(values[next], mixed);
      TERCET_UNROLL
      for (int i = 0; i < kItemChannels; ++i) {
        const T value = values[next][i / kPack].lanes[i % kPack];
        if (key_of(value) > key_of(best[i / kPack].lanes[i % kPack])) {
          best[i / kPack].lanes[i % kPack] = value;
          winners[i] = pixels[next];
        }
      }
    }
  }
  const bool has_integer_keys = (Key)0.5f == 0;
  return has_integer_keys || mixed == mixed;
}

// By the whole rule, for one channel.
TERCET_GROUP_FUNCTION void pool_with_care(TERCET_GLOBAL const T* channel, RoiPlan plan, Walk walk,
                                          int slot, TERCET_LOCAL Shared* shared) {
  const int bin_width = walk.row_end - walk.pixel, pitch = plan.pixel_bytes / (int)sizeof(T);
  T best = channel[(int64_t)walk.pixel * pitch];
  int winner = walk.pixel;
#pragma unroll 1
  while (walk.left > 0) {
    walk = step_on(walk, bin_width, plan.shape.width);
    const T value = channel[(int64_t)walk.pixel * pitch];
    if (beats(key_of(value), key_of(best))) {
      best = value;
      winner = walk.pixel;
    }
  }
  shared->values[slot] = best;
  shared->winners[slot] = winner;
}

TERCET_GROUP_FUNCTION void pool_item(TERCET_GLOBAL const T* image, RoiPlan plan, int channels,
                                     Item item, TERCET_LOCAL Shared* shared) {
  const Range rows = shared->lines[item.row], columns = shared->lines[item.column];
  const int area = (rows.end - rows.begin) * (columns.end - columns.begin);
  const int row_start = area > 0 ? rows.begin * plan.shape.width : 0;
  const Walk walk = {row_start + columns.begin, row_start + columns.end, area - 1};
  TERCET_GLOBAL const T* packs[kPacks];
  find_packs(image, plan, item, channels, packs);

  Channels best[kPacks] = {{{0}}};
  int winners[kItemChannels];
  TERCET_UNROLL
  for (int i = 0; i < kItemChannels; ++i) winners[i] = area > 0 ? walk.pixel : -1;
  if (area > 0 && !find_maxima(packs, plan, walk, best, winners)) {
#pragma unroll 1
    for (int i = 0; i < kItemChannels; ++i) {
      const int channel = channel_of(plan, item, i / kPack) + i % kPack;
      if (channel >= channels) return;
      pool_with_care(image + (int64_t)channel * plan.channel_pitch, plan, walk,
                     channel * slot_pitch(plan) + item.bin, shared);
    }
    return;
  }
  TERCET_UNROLL
  for (int i = 0; i < kItemChannels; ++i) {
    const int first = channel_of(plan, item, i / kPack);
    if (first >= channels) return;
    const int slot = (first + i % kPack) * slot_pitch(plan) + item.bin;
    shared->values[slot] = best[i / kPack].lanes[i % kPack];
    shared->winners[slot] = winners[i];
  }
}

TERCET_GROUP_FUNCTION void write_maxima(TERCET_GLOBAL T* values, TERCET_GLOBAL int* argmax,
                                        RoiPlan plan, RoiTask task,
                                        TERCET_LOCAL const Shared* shared) {
  const int channels = task.channels.end - task.channels.begin, bins = (int)plan.by_bins.divisor;
  if (plan.is_one_run) {
#pragma unroll 1
    TERCET_SHARE(pack, channels / kRoiPack * bins) {
      stream_out((TERCET_GLOBAL Results*)values + pack,
                 (TERCET_LOCAL const Results*)shared->values + pack);
      stream_out((TERCET_GLOBAL Winners*)argmax + pack,
                 (TERCET_LOCAL const Winners*)shared->winners + pack);
    }
    return;
  }
  TERCET_SHARE(index, way_count(plan) * bins) {
    const Writer writer = nth_writer(plan, task, index);
#pragma unroll 1
    for (int channel = writer.channel; channel < channels; channel += way_count(plan)) {
      const int64_t at =
          (int64_t)channel * (plan.shape.bin_rows * plan.shape.bin_columns) + writer.place;
      values[at] = shared->values[channel * slot_pitch(plan) + writer.bin];
      argmax[at] = shared->winners[channel * slot_pitch(plan) + writer.bin];
    }
  }
}

TERCET_GROUP_FUNCTION void pool_tile(TERCET_GLOBAL const T* features,
                                     TERCET_GLOBAL const Coordinate* boxes, TERCET_GLOBAL T* values,
                                     TERCET_GLOBAL int* argmax, RoiPlan plan, Coordinate scale,
                                     int64_t index, TERCET_LOCAL Shared* shared) {
  const RoiTask task = roi_task(plan, index);
  TERCET_GLOBAL const Coordinate* box = boxes + 5 * task.box;
  const int64_t image = roi_image(box, plan.shape.batch);
  TERCET_SHARE(line, line_count(plan)) {
    const RoiAxis axis = roi_axis(plan.shape, line < plan.rows);
    const RoiSpan span = roi_span(box[axis.corner], box[axis.corner + 2], scale, axis.bins);
    const int bin = bin_of_line(plan, task, line);
    shared->lines[line] = roi_bin(span, least(bin, axis.bins - 1), image < 0 ? 0 : axis.length);
  }
  TERCET_SYNC();
  TERCET_SHARE(item, item_count(plan)) {
    pool_item(first_channel(features, plan, task, image), plan,
              task.channels.end - task.channels.begin, nth_item(plan, item), shared);
  }
  TERCET_SYNC();
  const int64_t first = first_result(plan, task);
  write_maxima(values + first, argmax + first, plan, task, shared);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END

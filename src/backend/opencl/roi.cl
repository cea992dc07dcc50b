// Items run across the channels of a bin, which lie side by side and share their loop. The results
// turn in local memory, so that they are written along the bins. For planar features, see
// backend/portable/roi_planar_group.h.
#include "backend/opencl/element.h"

// Boxes have a precision of their own.
#define Real Coordinate
#include "backend/portable/roi_plan.h"
#undef Real

#include "backend/portable/roi_planar_group.h"

typedef struct __attribute__((aligned(sizeof(T) * PACK))) {
  T lanes[PACK];
} Pack;

enum { kTileChannels = kRoiLanes * PACK };

// Writes one bin of a pack of channels into the tile, whose channels lie `pitch` apart.
TERCET_FUNCTION void pool_bin(global const T* channels, RoiShape shape, RoiBin bin, int pitch,
                              local T* values, local int* argmax) {
  global const T* image = channels + bin.image_start * shape.channels;
  int pixel = bin.first;
  Pack best = {{0}};
  if (bin.area > 0) best = *(global const Pack*)(image + (long)pixel * shape.channels);
  int winners[PACK];
#pragma unroll
  for (int i = 0; i < PACK; ++i) winners[i] = pixel;

  // One flat loop, so that unrolling puts loads from several rows in flight.
  int row_end = pixel + bin.width;
#pragma unroll 2
  for (int visited = 1; visited < bin.area; ++visited) {
    if (++pixel == row_end) {
      row_end += shape.width;
      pixel = row_end - bin.width;
    }
    const Pack value = *(global const Pack*)(image + (long)pixel * shape.channels);
#pragma unroll
    for (int i = 0; i < PACK; ++i) {
      if (beats(key_of(value.lanes[i]), key_of(best.lanes[i]))) {
        best.lanes[i] = value.lanes[i];
        winners[i] = pixel;
      }
    }
  }
#pragma unroll
  for (int i = 0; i < PACK; ++i) {
    values[i * pitch] = best.lanes[i];
    argmax[i * pitch] = winners[i];
  }
}

KERNEL pool_boxes(IN(T, features), IN(Coordinate, boxes), OUT(T, values), OUT(int, argmax),
                  RoiPlan plan, Coordinate scale) {
  SEEK(features), SEEK(boxes), SEEK(values), SEEK(argmax);
  local RoiBin placed[kRoiBins];
  local T tile_values[kTileChannels * kRoiBins];
  local int tile_winners[kTileChannels * kRoiBins];
  const RoiShape shape = plan.shape;
  const int bin_count = shape.bin_rows * shape.bin_columns;
  const int channel = get_local_id(0) % kRoiLanes * PACK;

  FOR_EACH_GROUP(index, plan.task_count) {
    const RoiTask task = roi_task(plan, index, PACK);
    const int bins = least(kRoiBins, bin_count - task.first_bin);
    const int channels = least(kTileChannels, shape.channels - task.first_channel);
    FOR_EACH_IN_GROUP(bin, bins) {
      placed[bin] =
          place_bin(shape, plan.by_bin_columns, boxes + 5 * task.box, scale, task.first_bin + bin);
    }
    SYNC();

    for (int bin = get_local_id(0) / kRoiLanes; bin < bins && channel < channels;
         bin += GROUP / kRoiLanes) {
      pool_bin(features + task.first_channel + channel, shape, placed[bin], bins,
               tile_values + channel * bins + bin, tile_winners + channel * bins + bin);
    }
    SYNC();

    const long start =
        (task.box * shape.channels + task.first_channel) * bin_count + task.first_bin;
    FOR_EACH_IN_GROUP(slot, channels * bins) {
      const long at = start + roi_output_offset(slot, bins, bin_count);
      values[at] = tile_values[slot];
      argmax[at] = tile_winners[slot];
    }
  }
}

KERNEL pool_planes(IN(T, features), IN(Coordinate, boxes), OUT(T, values), OUT(int, argmax),
                   RoiPlanarPlan plan, Coordinate scale) {
  SEEK(features), SEEK(boxes), SEEK(values), SEEK(argmax);
  local Maximum maxima[GROUP];
  FOR_EACH_GROUP(task, (plan.outputs - 1) / kTeams + 1) {
    pool_outputs(features, boxes, values, argmax, plan, scale, task, maxima);
  }
}

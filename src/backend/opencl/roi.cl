// Items run across the channels of a bin, which lie side by side and share their loop. The results
// turn in local memory, so that they are written along the bins.
#include "backend/opencl/element.h"

// Boxes have a precision of their own.
#define Real Coordinate
#include "backend/portable/roi_plan.h"
#undef Real

typedef struct __attribute__((aligned(sizeof(T) * PACK))) {
  T lanes[PACK];
} Pack;

enum { kTileChannels = kRoiLanes * PACK };

// Writes one bin of a pack of channels into the tile.
TERCET_FUNCTION void pool_bin(global const T* pixels, RoiShape shape, Range rows, Range columns,
                              local T* values, local int* argmax) {
  const int width = columns.end - columns.begin;
  const int area = (rows.end - rows.begin) * width;
  int pixel = area > 0 ? rows.begin * shape.width + columns.begin : -1;
  Pack best = {{0}};
  if (area > 0) best = *(global const Pack*)(pixels + (long)pixel * shape.channels);
  int winners[PACK];
#pragma unroll
  for (int i = 0; i < PACK; ++i) winners[i] = pixel;

  // One flat loop, so that unrolling puts loads from several rows in flight.
#pragma unroll 4
  for (int visited = 1, x = 0; visited < area; ++visited) {
    x = x + 1 < width ? x + 1 : 0;
    pixel += x == 0 ? shape.width - width + 1 : 1;
    const Pack value = *(global const Pack*)(pixels + (long)pixel * shape.channels);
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
    values[i * kRoiBins] = best.lanes[i];
    argmax[i * kRoiBins] = winners[i];
  }
}

KERNEL pool_boxes(IN(T, features), IN(Coordinate, boxes), OUT(T, values), OUT(int, argmax),
                  RoiPlan plan, Coordinate scale) {
  SEEK(features), SEEK(boxes), SEEK(values), SEEK(argmax);
  local T tile_values[kTileChannels * kRoiBins];
  local int tile_winners[kTileChannels * kRoiBins];
  const RoiShape shape = plan.shape;
  const int bin_count = shape.bin_rows * shape.bin_columns;
  const int channel = get_local_id(0) % kRoiLanes * PACK;

  FOR_EACH_GROUP(index, plan.task_count) {
    const RoiTask task = roi_task(plan, index, PACK);
    global const Coordinate* box = boxes + 5 * task.box;
    const long image = roi_image(box, shape.batch);
    const RoiSpan row_span = roi_span(box[2], box[4], scale, shape.bin_rows);
    const RoiSpan column_span = roi_span(box[1], box[3], scale, shape.bin_columns);
    const int bins = least(kRoiBins, bin_count - task.first_bin);
    const int channels = least(kTileChannels, shape.channels - task.first_channel);
    global const T* pixels = features + image * shape.height * shape.width * shape.channels +
                             task.first_channel + channel;

    for (int bin = get_local_id(0) / kRoiLanes; bin < bins && channel < channels;
         bin += GROUP / kRoiLanes) {
      const int row = quotient_of(task.first_bin + bin, plan.by_bin_columns);
      const int column = task.first_bin + bin - row * shape.bin_columns;
      pool_bin(pixels, shape, roi_bin(row_span, row, image < 0 ? 0 : shape.height),
               roi_bin(column_span, column, shape.width), tile_values + channel * kRoiBins + bin,
               tile_winners + channel * kRoiBins + bin);
    }
    SYNC();

    const long start =
        (task.box * shape.channels + task.first_channel) * bin_count + task.first_bin;
    FOR_EACH_IN_GROUP(slot, channels * kRoiBins) {
      if (slot % kRoiBins >= bins) continue;
      const long at = start + (long)(slot / kRoiBins) * bin_count + slot % kRoiBins;
      values[at] = tile_values[slot];
      argmax[at] = tile_winners[slot];
    }
    SYNC();
  }
}

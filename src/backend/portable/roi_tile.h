// How a group finds its way about a tile of roi_plan.h. This is part of roi_pool_group.h and of
// roi_align_group.h.
//
// Items run along whatever lies side by side in the image: packs of channels, or else bins. The
// results turn in local memory, so that they are written along the bins.
#pragma once

enum { kPacks = TERCET_ROI_PACKS(kPack), kItemChannels = kPacks * kPack };

typedef struct __attribute__((aligned(sizeof(T) * kPack))) {
  T lanes[kPack];
} Channels;

typedef struct __attribute__((aligned(sizeof(T) * kRoiPack))) {
  T lanes[kRoiPack];
} Results;

// A line is a row or a column of the tile's bins. The rows come first.
TERCET_GROUP_FUNCTION int line_count(RoiPlan plan) {
  return plan.rows + (int)plan.by_columns.divisor;
}

// Its number along its axis, which may be past the last.
TERCET_GROUP_FUNCTION int bin_of_line(RoiPlan plan, RoiTask task, int line) {
  return line < plan.rows ? task.rows.begin + line : task.columns.begin + line - plan.rows;
}

// Between the results of two channels. It is odd, to spread them over the banks.
TERCET_GROUP_FUNCTION int slot_pitch(RoiPlan plan) { return (int)plan.by_bins.divisor | 1; }

TERCET_GROUP_FUNCTION TERCET_GLOBAL const T* first_channel(TERCET_GLOBAL const T* features,
                                                           RoiPlan plan, RoiTask task,
                                                           int64_t image) {
  const RoiShape shape = plan.shape;
  return features + (image < 0 ? 0 : image) * shape.channels * (shape.height * shape.width) +
         (int64_t)task.channels.begin * plan.channel_pitch;
}

typedef struct {
  int bin, lane;
  int row, column;  // Among the lines.
} Item;

TERCET_GROUP_FUNCTION int item_count(RoiPlan plan) {
  return (int)plan.by_bins.divisor * plan.lanes;
}

TERCET_GROUP_FUNCTION Item nth_item(RoiPlan plan, int index) {
  const int slow = quotient_of(index, plan.by_neighbours);
  const int fast = index - slow * (int)plan.by_neighbours.divisor;
  const int bin = plan.is_planar ? fast : slow, row = quotient_of(bin, plan.by_columns);
  const Item item = {bin, plan.is_planar ? slow : fast, row,
                     plan.rows + bin - row * (int)plan.by_columns.divisor};
  return item;
}

// The first channel of one of an item's packs. It may be past the tile's last.
TERCET_GROUP_FUNCTION int channel_of(RoiPlan plan, Item item, int pack) {
  return (item.lane + pack * plan.lanes) * kPack;
}

// Where pixel 0 of each pack lies. Those past the last channel read it again.
TERCET_GROUP_FUNCTION void find_packs(TERCET_GLOBAL const T* image, RoiPlan plan, Item item,
                                      int channels, TERCET_GLOBAL const T** packs) {
  TERCET_UNROLL
  for (int pack = 0; pack < kPacks; ++pack) {
    const int channel = least(channel_of(plan, item, pack), channels - kPack);
    packs[pack] = image + (int64_t)channel * (kPack > 1 ? 1 : plan.channel_pitch);
  }
}

// Unsigned and in bytes, the address takes one instruction.
TERCET_GROUP_FUNCTION Channels read_pack(TERCET_GLOBAL const T* pack, RoiPlan plan, int pixel) {
  return *(TERCET_GLOBAL const Channels*)((TERCET_GLOBAL const char*)pack +
                                          (uint64_t)(uint32_t)pixel * (uint32_t)plan.pixel_bytes);
}

TERCET_GROUP_FUNCTION int64_t first_result(RoiPlan plan, RoiTask task) {
  return (task.box * plan.shape.channels + task.channels.begin) *
         (plan.shape.bin_rows * plan.shape.bin_columns);
}

// Unless the tile is one run, a writer keeps to one bin, so that it finds its place once. It takes
// every way_count-th channel.
typedef struct {
  int channel;  // Past the last, if the bin is.
  int bin;
  int place;  // In the result's plane.
} Writer;

TERCET_GROUP_FUNCTION int way_count(RoiPlan plan) {
  return greatest(quotient_of(kGroup, plan.by_bins), 1);
}

TERCET_GROUP_FUNCTION Writer nth_writer(RoiPlan plan, RoiTask task, int index) {
  const int way = quotient_of(index, plan.by_bins), bin = index - way * (int)plan.by_bins.divisor;
  const int down = quotient_of(bin, plan.by_columns), row = task.rows.begin + down;
  const int column = task.columns.begin + bin - down * (int)plan.by_columns.divisor;
  const bool is_bin = row < task.rows.end && column < task.columns.end;
  const Writer writer = {is_bin ? way : plan.channels, bin,
                         is_bin ? row * plan.shape.bin_columns + column : 0};
  return writer;
}

// Borders for filters, and their tiles on a GPU.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

// The pixel that a position reads when the image is mirrored about its edge pixels, again and
// again.
TERCET_FUNCTION int mirror(int position, int length) {
  position = (int)abs(position);
  if (position < length) return position;
  const int period = greatest(2 * (length - 1), 1);
  if (position >= period) position %= period;
  return position < length ? position : period - position;
}

// A GPU runs both passes of a short kernel in one go. A tile is a strip of kBlurRows rows in a few
// layers, which are planes, or the channels of an image. It has a thread for each column that it
// reads. Kernels are compiled for their reach: the radius, rounded up to a multiple of four.
enum { kBlurRows = 16, kMaxTiledRadius = 16 };

// The columns that local memory has beyond the threads, for gaps between layers.
enum { kBlurSlack = 32 };

TERCET_STRUCT(BlurPlan) {
  Divider by_tiles;  // In an image, or in a tile's worth of planes.
  Divider by_slices, by_strips;
  Divider by_readers, by_writers;  // The threads that run along the dense axis.
  int64_t tile_count, layers, image_step;
  int height, width, channels;
  int tile_layers, strip_width;
  int layer_step, layer_pitch;  // In memory, and in local memory.
  int radius, is_packed;
  float weights[kMaxTiledRadius + 1];
};

TERCET_NAMESPACE_END

// Borders for filters, and their tiles on a GPU.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

// The pixel that a position reads when the image is mirrored about its edge pixels, again and
// again.
TERCET_FUNCTION int mirror(int position, int length) {
  if (position < 0) position = -position;
  if (position < length) return position;
  const int period = greatest(2 * (length - 1), 1);
  if (position >= period) position %= period;
  return position < length ? position : period - position;
}

// A GPU runs both passes of a short kernel in one go, over tiles of kBlurRows rows. A tile has a
// column for each thread, and loses the kernel's reach at either side: its radius, rounded up to a
// multiple of four.
enum { kBlurRows = 16, kMaxTiledRadius = 16 };

TERCET_STRUCT(BlurPlan) {
  Divider by_tiles;         // In a plane.
  Divider by_tiles_across;  // In a row of tiles.
  int64_t tile_count;
  int height, width;
  int radius;
  float weights[kMaxTiledRadius + 1];
};

TERCET_NAMESPACE_END

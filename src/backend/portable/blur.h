// Borders for filters.
#pragma once

#include "backend/portable/prelude.h"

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

TERCET_NAMESPACE_END

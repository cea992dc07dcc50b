// The gradient of maxima, or of means if AVERAGES. unpool_group.h says how it is gathered.
#include "backend/opencl/element.h"
#include "backend/portable/unpool_group.h"

KERNEL spread_strips(IN(T, grads), IN(Index, indices), OUT(T, images), SpreadPlan plan) {
  SEEK(grads), SEEK(indices), SEEK(images);
  FOR_EACH_ITEM(item, plan.strips.threads) {
    spread_strip(grads, indices, images, plan, item, FORM);
  }
}

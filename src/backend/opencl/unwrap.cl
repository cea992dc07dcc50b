// Work is shared as portable/unwrap_plan.h describes.
#include "backend/opencl/kernel.h"
#include "backend/portable/unwrap_group.h"

KERNEL unwrap_direct(IN(Word, images), OUT(Word, patches), UnwrapPlan plan) {
  SEEK(images), SEEK(patches);
  FOR_EACH_ITEM(item, plan.threads) unwrap_rows(images, patches, &plan, item);
}

KERNEL unfold_direct(IN(Word, images), OUT(Word, columns), UnfoldPlan plan) {
  SEEK(images), SEEK(columns);
  FOR_EACH_GROUP(group, plan.groups) unfold_chunks(images, columns, &plan, group);
}

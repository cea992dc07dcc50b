// An item gathers the terms of a few pixels, as portable/wrap_plan.h describes.
#include "backend/opencl/kernel.h"

// Integers and complex numbers are added as they are stored, in the type that the host names.
#ifdef SUMMAND
typedef SUMMAND T;
typedef T Sum;
TERCET_FUNCTION Sum widen(T value) { return value; }
TERCET_FUNCTION T narrow(Sum value) { return value; }
#else
#include "backend/opencl/element.h"
typedef Real Sum;
#endif

enum { kTwins = TWINS, kTerms = TERMS };

#include "backend/portable/wrap_group.h"

KERNEL wrap_pixels(IN(T, source), OUT(T, images), WrapPlan plan) {
  SEEK(source), SEEK(images);
  FOR_EACH_ITEM(item, plan.threads) add_twins(source, images, &plan, item);
}

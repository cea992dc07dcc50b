// Each pixel gathers its terms, so nothing is atomic and each term is read once. Neighbouring items
// take neighbouring columns of a few rows, and have a dozen loads in flight.
#include "backend/opencl/kernel.h"
#include "backend/portable/wrap_plan.h"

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

KERNEL wrap_pixels(IN(T, source), OUT(T, images), WrapPlan plan) {
  SEEK(source), SEEK(images);
  const int height = plan.rows.cover.axis.length, width = plan.columns.cover.axis.length;
  const int most = plan.columns.cover.most;
  FOR_EACH_ITEM(item, plan.threads) {
    const WrapPlace place = wrap_place(plan, item);
    const WrapTerms across = wrap_terms(plan.columns, plan.by_turns, place.x);
    global const T* from[kWrapRows];
    int counts[kWrapRows];
    Sum sums[kWrapRows];
#pragma unroll
    for (int row = 0; row < kWrapRows; ++row) {
      const WrapTerms down = wrap_terms(plan.rows, plan.by_turns, place.top + row);
      from[row] = source + place.plane * plan.plane_pitch + across.offset + down.offset;
      counts[row] = down.count;
      sums[row] = (Sum)0;
    }

#pragma unroll 1
    for (int layer = 0; layer < plan.rows.cover.most; ++layer) {
#pragma unroll 1
      for (int step = 0; step < most; step += kWrapTerms) {
        T terms[kWrapTerms * kWrapRows];
#pragma unroll
        for (int i = 0; i < kWrapTerms * kWrapRows; ++i) {
          const int term = term_at(across, step + i / kWrapRows, most), row = i % kWrapRows;
          const long at = layer * plan.rows.term_pitch + term * plan.columns.term_pitch;
          terms[i] = term < across.count && layer < counts[row] ? from[row][at] : (T)0;
        }
#pragma unroll
        for (int i = 0; i < kWrapTerms * kWrapRows; ++i) sums[i % kWrapRows] += widen(terms[i]);
      }
    }

    global T* to = images + place.plane * (height * width) + (place.top * width + place.x);
#pragma unroll
    for (int row = 0; row < kWrapRows; ++row) {
      if (place.top + row < height) to[row * width] = narrow(sums[row]);
    }
  }
}

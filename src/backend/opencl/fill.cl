// Fills the buffers that are too large to be left to the driver.
#include "backend/opencl/kernel.h"

KERNEL fill_words(OUT(Word, target), long count, Word value) {
  SEEK(target);
  FOR_EACH_ITEM(at, count) target[at] = value;
}

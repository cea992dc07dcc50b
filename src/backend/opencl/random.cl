// An item takes one block of the stream at a time, and stores its two or four elements at once.
#include "backend/opencl/element.h"
#include "backend/portable/random.h"

enum { kCount = kWordsPerBlock / WORDS_PER_DRAW };

typedef struct __attribute__((aligned(kCount * sizeof(T)))) {
  T lanes[kCount];
} Pack;

#define FOR_EACH_BLOCK(block, size) FOR_EACH_ITEM(block, ((size) + kCount - 1) / kCount)

TERCET_FUNCTION void store_block(Pack pack, global T* result, long block, long size) {
  if ((block + 1) * kCount <= size) {
    ((global Pack*)result)[block] = pack;
    return;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (block * kCount + i < size) result[block * kCount + i] = pack.lanes[i];
  }
}

#ifdef INTEGER

KERNEL draw_integers(OUT(T, result), long size, ulong seed, IntegerRange range) {
  SEEK(result);
  FOR_EACH_BLOCK(block, size) {
    const philox4x32_ctr_t words = random_block(seed, block, 0);
    Pack pack;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int first = i * WORDS_PER_DRAW;
      pack.lanes[i] = (T)draw_integer(words.v + first, WORDS_PER_DRAW, range, seed, block, first);
    }
    store_block(pack, result, block, size);
  }
}

#else

KERNEL draw_uniforms(OUT(T, result), long size, ulong seed, Real half_low, Real half_length,
                     Real first, Real last) {
  SEEK(result);
  FOR_EACH_BLOCK(block, size) {
    const philox4x32_ctr_t words = random_block(seed, block, 0);
    Pack pack;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      pack.lanes[i] =
          narrow(draw_uniform(words.v + i * WORDS_PER_DRAW, half_low, half_length, first, last));
    }
    store_block(pack, result, block, size);
  }
}

KERNEL draw_normals(OUT(T, result), long size, ulong seed, Real mean, Real stddev) {
  SEEK(result);
  FOR_EACH_BLOCK(block, size) {
    const philox4x32_ctr_t words = random_block(seed, block, 0);
    Pack pack;
#pragma unroll
    for (int i = 0; i < kCount; i += 2) {
      Real tail, angle;
      draw_polar(words.v + i * WORDS_PER_DRAW, &tail, &angle);
      const Real radius = sqrt(-2 * log(tail));
      pack.lanes[i] = narrow(mean + stddev * (radius * cospi(angle)));
      pack.lanes[i + 1] = narrow(mean + stddev * (radius * sinpi(angle)));
    }
    store_block(pack, result, block, size);
  }
}

#endif

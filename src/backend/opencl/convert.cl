// One program for each pair of element widths. The encodings are arguments, on which all items
// branch alike.
#include "backend/opencl/kernel.h"
#include "backend/portable/convert.h"

typedef union {
  Bits bits;
  From from;
  To to;
} Element;

KERNEL convert_words(IN(From, source), OUT(To, target), long count, int from_encoding,
                     int to_encoding) {
  SEEK(source), SEEK(target);
  FOR_EACH_GROUP(group, (count - 1) / (GROUP * WORDS_PER_ITEM) + 1) {
    const long first = group * GROUP * WORDS_PER_ITEM + get_local_id(0);
    From words[WORDS_PER_ITEM];
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      words[i] = first + i * GROUP < count ? source[first + i * GROUP] : (From)0;
    }
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      Element element = {{0, 0}};
      element.from = words[i];
      element.bits =
          convert_bits(element.bits, sizeof(From), from_encoding, sizeof(To), to_encoding);
      if (first + i * GROUP < count) target[first + i * GROUP] = element.to;
    }
  }
}

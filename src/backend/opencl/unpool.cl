// unpool.h says how these kernels work.
#include "backend/opencl/kernel.h"
#include "backend/portable/unpool.h"

// Of a run of equal indices only the last makes a claim.
KERNEL claim_elements(IN(INDEX, indices), OUT(int, owners), UnpoolPiece piece) {
  SEEK(indices), SEEK(owners);
  indices += piece.first_image * piece.by_values.divisor;
  const long channels = piece.by_channels.divisor;
  FOR_EACH_ITEM(at, piece.values) {
    const Division value = divide(at, piece.by_values);
    const INDEX index = indices[at];
    const bool is_last =
        value.remainder + channels >= piece.by_values.divisor || indices[at + channels] != index;
    const long place = claimed_place(piece, value, index);
    if (is_last && place >= 0) atomic_max(owners + place, (int)value.remainder + 1);
  }
}

KERNEL fetch_values(IN(Word, values), IN(int, owners), OUT(Word, images), UnpoolPiece piece) {
  SEEK(values), SEEK(owners), SEEK(images);
  images += piece.first_image * piece.by_elements.divisor + piece.begin;
  FOR_EACH_ITEM(at, piece.length) {
    const int owner = owners[at];
    images[at] = owner > 0 ? values[owning_value(piece, at, owner)] : (Word)0;
  }
}

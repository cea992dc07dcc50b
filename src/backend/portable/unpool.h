// Unpooling on a GPU first lets each value claim its element of the result with an integer maximum,
// so that the last wins in any order, and then gathers. An owner is one more than the place of a
// value in its image.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

// A run of the result's elements, and the images that it lies in.
TERCET_STRUCT(UnpoolPiece) {
  Divider by_values, by_elements;  // In an image.
  Divider by_channels;
  int64_t pixels;
  int64_t first_image;
  int64_t values;         // In all those images.
  int64_t begin, length;  // From the start of the first.
};

// The place in the piece that a value names, or -1.
TERCET_FUNCTION int64_t claimed_place(UnpoolPiece piece, Division value, int64_t index) {
  if (index < 0 || index >= piece.pixels) return -1;
  const int64_t place = value.quotient * piece.by_elements.divisor +
                        index * piece.by_channels.divisor +
                        divide(value.remainder, piece.by_channels).remainder - piece.begin;
  return place >= 0 && place < piece.length ? place : -1;
}

// Where among all values the owner of a place is.
TERCET_FUNCTION int64_t owning_value(UnpoolPiece piece, int64_t place, int owner) {
  const int64_t image = piece.first_image + divide(piece.begin + place, piece.by_elements).quotient;
  return image * piece.by_values.divisor + owner - 1;
}

TERCET_NAMESPACE_END

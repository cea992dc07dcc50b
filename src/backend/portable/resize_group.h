// Resizing on a GPU, in CUDA and in OpenCL alike. The backend's own element header comes first.
//
// A group works out the weights of its tile, and then takes a few bundles at a time. Each item
// weighs one source column down into eight lines, straight from memory, and leaves them in local
// memory. Then each weighs one column of the target across, in those eight lines.
#pragma once

#include "backend/portable/resize_element.h"

TERCET_NAMESPACE_BEGIN

#ifndef __OPENCL_C_VERSION__
template <class From, class To, int kGroup>
struct ResizeGroup : ResizeElement<From, To> {
  using Real = RealFor<To>;
  using ResizeElement<From, To>::real_of;
  using ResizeElement<From, To>::rounded;
#endif

  // Half a bundle, which one instruction moves.
  typedef struct __attribute__((aligned(16))) {
    Real lanes[4];
  } Quad;

  typedef struct __attribute__((aligned(16))) {
    int lanes[4];
  } Starts;

  enum { kQuads = kResizeLines / 4, kSlots = kResizeSlotBytes / (kResizeLines * sizeof(Real)) };

  // Weights lie as [tap, position].
  typedef struct {
    Quad slots[kQuads][kSlots];
    Quad row_weights[kResizeRowWeights / 4];
    Real column_weights[kResizeWeightBytes / sizeof(Real) - kResizeRowWeights];
    Starts row_starts[kResizeRows / 4];
    int column_firsts[kResizeColumns];
  } Shared;

  typedef struct {
    int top, left;
  } Corner;

  typedef struct {
    int step, image, bundle, pixel, channel;
  } Place;

  // An item makes a few weights of a column, or of a row. Positions past the end repeat the last.
  TERCET_GROUP_FUNCTION void fill_tables(ResizeTilePlan plan, Corner corner,
                                         TERCET_LOCAL Shared* shared) {
    enum { kTapsOfItem = 8 };
    const int rows = (int)plan.by_band.divisor * kResizeLines;
    const int column_items =
        plan.strip_width * ((plan.across.taps + kTapsOfItem - 1) / kTapsOfItem);
#pragma unroll 1
    TERCET_SHARE(item, column_items + rows * ((plan.down.taps + kTapsOfItem - 1) / kTapsOfItem)) {
      const bool is_row = item >= column_items;
      const ResizeAxis axis = is_row ? plan.down : plan.across;
      const int count = is_row ? rows : plan.strip_width,
                index = is_row ? item - column_items : item;
      const int at = index % count, tap = index / count * kTapsOfItem;
      const int row = least(corner.top + at, plan.height - 1),
                image = quotient_of(row, plan.by_rows);
      const int position =
          is_row ? row - image * axis.bands.count : least(corner.left + at, axis.bands.count - 1);
      const int first = first_tap(axis, position);
      if (tap == 0 && is_row) {
        shared->row_starts[at / 4].lanes[at % 4] =
            (image * axis.bands.length + first) * plan.source_pitch;
      }
      if (tap == 0 && !is_row) shared->column_firsts[at] = first;
      TERCET_LOCAL Real* weights =
          is_row ? (TERCET_LOCAL Real*)shared->row_weights : shared->column_weights;
      fill_weights(axis, position, first + tap, least(axis.taps - tap, kTapsOfItem),
                   weights + (tap * count + at), count);
    }
  }

  // Bytes are finite, so a weight of 0 does them no harm.
  TERCET_GROUP_FUNCTION Real add_weighted(Real sum, Real weight, Real value) {
    return sizeof(From) == 1 || weight != 0 ? fma(weight, value, sum) : sum;
  }

  // One tap or two, all loaded before any is used.
  TERCET_GROUP_FUNCTION void add_rows(TERCET_GLOBAL const From* source, uint32_t at, uint32_t pitch,
                                      const Starts* starts, TERCET_LOCAL const Quad* table,
                                      int quads, int taps, Quad* sums) {
    From pixels[2][kResizeLines];
    TERCET_UNROLL
    for (int i = 0; i < taps * kResizeLines; ++i) {
      const int tap = i / kResizeLines, line = i % kResizeLines;
      pixels[tap][line] = source[at + tap * pitch + starts[line / 4].lanes[line % 4]];
    }
    TERCET_UNROLL
    for (int i = 0; i < taps * kQuads; ++i) {
      const int tap = i / kQuads, quad = i % kQuads;
      const Quad weights = table[tap * quads + quad];
      TERCET_UNROLL
      for (int lane = 0; lane < 4; ++lane) {
        sums[quad].lanes[lane] = add_weighted(sums[quad].lanes[lane], weights.lanes[lane],
                                              real_of(pixels[tap][4 * quad + lane]));
      }
    }
  }

  TERCET_GROUP_FUNCTION void add_columns(TERCET_LOCAL const Quad* slot, int slice,
                                         TERCET_LOCAL const Real* weights, int positions, int taps,
                                         Real* sums) {
    TERCET_UNROLL
    for (int i = 0; i < taps * kQuads; ++i) {
      const int tap = i / kQuads, quad = i % kQuads;
      const Quad values = slot[tap * slice + quad * kSlots];
      TERCET_UNROLL
      for (int lane = 0; lane < 4; ++lane) {
        sums[4 * quad + lane] =
            add_weighted(sums[4 * quad + lane], weights[tap * positions], values.lanes[lane]);
      }
    }
  }

  // Where an item works. Each bundle has `by` items, and `step` counts bundles from `first_bundle`.
  TERCET_GROUP_FUNCTION Place place_of(ResizeTilePlan plan, int first_bundle, int item,
                                       Divider by) {
    const int step = quotient_of(item, by), column = item - step * (int)by.divisor;
    const int image = quotient_of(first_bundle + step, plan.by_band);
    const int pixel = quotient_of(column, plan.by_slice);
    const Place place = {step, image, first_bundle + step - image * (int)plan.by_band.divisor,
                         pixel, column - pixel * (int)plan.by_slice.divisor};
    return place;
  }

  TERCET_GROUP_FUNCTION void weigh_down(TERCET_GLOBAL const From* source, ResizeTilePlan plan,
                                        int first_bundle, int item, TERCET_LOCAL Shared* shared) {
    const Place place = place_of(plan, first_bundle, item, plan.by_slots);
    const int run = quotient_of(place.pixel, plan.by_run),
              quads = (int)plan.by_band.divisor * kQuads;
    const int x = least(shared->column_firsts[run] + place.pixel - run * (int)plan.by_run.divisor,
                        plan.across.bands.length - 1);
    const uint32_t pitch = plan.source_pitch;
    uint32_t at = place.image * plan.source_size + x * plan.channels + place.channel;
    TERCET_LOCAL const Quad* weights = shared->row_weights + place.bundle * kQuads;
    Starts starts[kQuads];
    Quad sums[kQuads] = {{{0}}};
    TERCET_UNROLL
    for (int i = 0; i < kQuads; ++i) starts[i] = shared->row_starts[place.bundle * kQuads + i];
    int taps = plan.down.taps;
#pragma unroll 1
    for (; taps >= 2; taps -= 2, at += 2 * pitch, weights += 2 * quads) {
      add_rows(source, at, pitch, starts, weights, quads, 2, sums);
    }
    if (taps == 1) add_rows(source, at, pitch, starts, weights, quads, 1, sums);
    TERCET_UNROLL
    for (int i = 0; i < kQuads; ++i) shared->slots[i][item] = sums[i];
  }

  TERCET_GROUP_FUNCTION void weigh_across(TERCET_GLOBAL To* target, ResizeTilePlan plan,
                                          Corner corner, int first_bundle, int item,
                                          TERCET_LOCAL const Shared* shared) {
    const Place place = place_of(plan, first_bundle, item, plan.by_outputs);
    const int x = corner.left + place.pixel, y = corner.top + place.bundle * kResizeLines;
    if (x >= plan.across.bands.count) return;

    const int slice = (int)plan.by_slice.divisor, positions = plan.strip_width;
    const int first = plan.has_gaps ? place.pixel * plan.across.taps
                                    : shared->column_firsts[place.pixel] - shared->column_firsts[0];
    TERCET_LOCAL const Quad* slot = shared->slots[0] + (place.step * (int)plan.by_slots.divisor +
                                                        first * slice + place.channel);
    TERCET_LOCAL const Real* weights = shared->column_weights + place.pixel;
    Real sums[kResizeLines] = {0};
    int taps = plan.across.taps;
#pragma unroll 1
    for (; taps >= 2; taps -= 2, slot += 2 * slice, weights += 2 * positions) {
      add_columns(slot, slice, weights, positions, 2, sums);
    }
    if (taps == 1) add_columns(slot, slice, weights, positions, 1, sums);

    const uint32_t pitch = plan.target_pitch;
    const uint32_t at =
        place.image * plan.target_size + y * pitch + x * plan.channels + place.channel;
    if (plan.height - y >= kResizeLines) {
      TERCET_UNROLL
      for (int line = 0; line < kResizeLines; ++line)
        target[at + line * pitch] = rounded(sums[line]);
    } else {
      TERCET_UNROLL
      for (int line = 0; line < kResizeLines - 1; ++line) {
        if (line < plan.height - y) target[at + line * pitch] = rounded(sums[line]);
      }
    }
  }

  TERCET_GROUP_FUNCTION void resize_tile(TERCET_GLOBAL const From* source, TERCET_GLOBAL To* target,
                                         ResizeTilePlan plan, int64_t number,
                                         TERCET_LOCAL Shared* shared) {
    const Division slice = divide(number, plan.by_slices);
    const Division strip = divide(slice.quotient, plan.by_strips);
    const Division band = divide(strip.quotient, plan.by_bands);
    const Corner corner = {(int)band.remainder * (int)plan.by_band.divisor * kResizeLines,
                           (int)strip.remainder * plan.strip_width};
    // The last slice may overlap the one before it, and writes the same values there.
    const int channels = (int)plan.by_slice.divisor;
    const int channel = least((int)slice.remainder * channels, plan.channels - channels);
    const int64_t image = band.quotient * plan.tile_images, images_left = plan.images - image;
    const int bundles = (images_left < plan.tile_images ? (int)images_left : plan.tile_images) *
                        (int)plan.by_band.divisor;
    source = TERCET_ADVANCED(const From, source, image* plan.source_size + channel);
    target = TERCET_ADVANCED(To, target, image * plan.target_size + channel);

    TERCET_SYNC();
    fill_tables(plan, corner, shared);
    for (int first = 0; first < bundles; first += plan.bundles_at_once) {
      const int count = least(bundles - first, plan.bundles_at_once);
      TERCET_SYNC();
#pragma unroll 1
      TERCET_SHARE(item, count * (int)plan.by_slots.divisor) {
        weigh_down(source, plan, first, item, shared);
      }
      TERCET_SYNC();
#pragma unroll 1
      TERCET_SHARE(item, count * (int)plan.by_outputs.divisor) {
        weigh_across(target, plan, corner, first, item, shared);
      }
    }
  }

#ifndef __OPENCL_C_VERSION__
};
#endif

TERCET_NAMESPACE_END

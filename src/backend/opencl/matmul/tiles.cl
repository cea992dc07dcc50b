// A group computes one tile of c, and each item SIDE x SIDE elements of it, in registers. The
// factors pass through local memory DEPTH terms at a time, in two buffers: while the group
// multiplies one, the next terms are on their way into registers, so a step needs one barrier.
// Everything moves in quads, four neighbours that one instruction can load.
//
// The host defines SIDE, DEPTH, ACROSS (the items across a tile), and the vectors TBits and SumBits
// that are as wide as a quad.
#include "backend/opencl/matmul.h"
#include "backend/portable/unroll.h"

#define DOWN (GROUP / ACROSS)
#define ROWS (DOWN * SIDE)
#define COLUMNS (ACROSS * SIDE)

// The quads that an item loads in each step from a factor with this many lines in a tile.
#define LOADS(lines) (((lines) * DEPTH / 4 + GROUP - 1) / GROUP)

// In quads. The extra one spreads a line's terms over the banks.
#define PITCH(lines) ((lines) / 4 + 1)

typedef union {
  TBits whole;
  T lanes[4];
} Quad;

typedef union {
  SumBits whole;
  Sum lanes[4];
} SumQuad;

// Lanes from `count` on are zero.
TERCET_FUNCTION Quad load_quad(global const T* from, long step, int count, int is_packed) {
  Quad quad;
  if (is_packed && count >= 4) {
    quad.whole = *(global const TBits*)from;
  } else {
#pragma unroll
    for (int lane = 0; lane < 4; ++lane) quad.lanes[lane] = lane < count ? from[lane * step] : (T)0;
  }
  return quad;
}

TERCET_FUNCTION void store_quad(Quad quad, global T* to, long step, int count, int is_packed) {
  if (is_packed && count >= 4) {
    *(global TBits*)to = quad.whole;
  } else {
#pragma unroll
    for (int lane = 0; lane < 4; ++lane) {
      if (lane < count) to[lane * step] = quad.lanes[lane];
    }
  }
}

// One quad of a factor that an item brings in at every step.
TERCET_STRUCT(Feed) {
  global const T* next;
  int line, term;  // Within a step.
  Quad quad;
};

TERCET_FUNCTION Feed start_feed(global const T* corner, Factor factor, int lines, int load) {
  const uint quad = (uint)get_local_id(0) + load * GROUP;
  Feed feed;
  feed.line = factor.is_along_depth ? quad / (DEPTH / 4) : quad % (lines / 4) * 4;
  feed.term = factor.is_along_depth ? quad % (DEPTH / 4) * 4 : quad / (lines / 4);
  feed.next = corner + feed.line * factor.line_stride + feed.term * factor.depth_stride;
  return feed;
}

// A tile may have fewer quads than the group has items.
TERCET_FUNCTION bool is_idle(const Feed* feed, int lines) {
  return lines * DEPTH / 4 % GROUP != 0 && (feed->line >= lines || feed->term >= DEPTH);
}

TERCET_FUNCTION void fetch(Feed* feed, Factor factor, int lines, int real_lines, int real_terms) {
  const int lines_left = real_lines - feed->line, terms_left = real_terms - feed->term;
  const bool is_real = lines_left > 0 && terms_left > 0 && !is_idle(feed, lines);
  const int count = factor.is_along_depth ? terms_left : lines_left;
  const long step = factor.is_along_depth ? factor.depth_stride : factor.line_stride;
  feed->quad = load_quad(feed->next, step, is_real ? count : 0, factor.is_packed);
  feed->next += DEPTH * factor.depth_stride;
}

// A buffer holds one term of every line, then the next term.
TERCET_FUNCTION void stash(const Feed* feed, Factor factor, int lines, local SumQuad* buffer) {
  if (is_idle(feed, lines)) return;
  SumQuad wide;
#pragma unroll
  for (int lane = 0; lane < 4; ++lane) wide.lanes[lane] = widen(feed->quad.lanes[lane]);
  local SumQuad* to = buffer + feed->term * PITCH(lines) + (feed->line >> 2);
  if (factor.is_along_depth) {
#pragma unroll
    for (int lane = 0; lane < 4; ++lane) {
      to[lane * PITCH(lines)].lanes[feed->line & 3] = wide.lanes[lane];
    }
  } else {
    to->whole = wide.whole;
  }
}

// An item's rows are quads that lie DOWN quads apart, and its columns ACROSS apart.
TERCET_FUNCTION void multiply_step(local const SumQuad* a, local const SumQuad* b,
                                   Sum sums[SIDE][SIDE]) {
  TERCET_UNROLL_ON_GPU
  for (int term = 0; term < DEPTH; ++term) {
    SumQuad x[SIDE / 4], y[SIDE / 4];
#pragma unroll
    for (int quad = 0; quad < SIDE / 4; ++quad) {
      x[quad].whole = a[term * PITCH(ROWS) + quad * DOWN].whole;
      y[quad].whole = b[term * PITCH(COLUMNS) + quad * ACROSS].whole;
    }
#pragma unroll
    for (int i = 0; i < SIDE; ++i) {
#pragma unroll
      for (int j = 0; j < SIDE; ++j) {
        sums[i][j] = multiply_add(x[i / 4].lanes[i % 4], y[j / 4].lanes[j % 4], sums[i][j]);
      }
    }
  }
}

// Writes the four sums that start at this row and column of the tile.
TERCET_FUNCTION void put_quad(const ProductTilePlan* plan, ProductTile tile, int row, int column,
                              const Sum* sums, global T* c, global Sum* partials) {
  const int count = row < tile.rows ? tile.columns - column : 0;
  if (plan->slices.count > 1) {
    global Sum* to = partials + tile.partial + row * plan->b.lines + column;
#pragma unroll
    for (int lane = 0; lane < 4; ++lane) {
      if (lane < count) to[lane] = sums[lane];
    }
    return;
  }
  global T* to = c + tile.corner.c + row * plan->c_row_stride + column * plan->c_column_stride;
  Quad quad = load_quad(to, plan->c_column_stride, plan->adds ? count : 0, plan->is_c_packed);
#pragma unroll
  for (int lane = 0; lane < 4; ++lane) {
    quad.lanes[lane] = narrow(sums[lane] + widen(quad.lanes[lane]));
  }
  store_quad(quad, to, plan->c_column_stride, count, plan->is_c_packed);
}

#define FOR_EACH_LOAD(lines) TERCET_UNROLL for (int load = 0; load < LOADS(lines); ++load)

KERNEL multiply_tiles(IN(T, a), IN(T, b), OUT(T, c), OUT(Sum, partials), ProductTilePlan plan) {
  SEEK(a), SEEK(b), SEEK(c), SEEK(partials);
  local SumQuad a_buffers[2][DEPTH * PITCH(ROWS)], b_buffers[2][DEPTH * PITCH(COLUMNS)];

  // 32 items in a row cover 4 x 8 quads in a zigzag, in which close neighbours read the same quad
  // of local memory and are served together.
  const uint item = get_local_id(0);
  const int x = item / 32 % (ACROSS / 8) * 8 + item / 2 % 8;
  const int y = item / (4 * ACROSS) * 4 + item / 16 % 2 * 2 + item % 2;

  FOR_EACH_GROUP(group, plan.group_count) {
    const ProductTile tile = product_tile(&plan, group, ROWS, COLUMNS);
    Feed a_feeds[LOADS(ROWS)], b_feeds[LOADS(COLUMNS)];
    FOR_EACH_LOAD(ROWS) {
      a_feeds[load] = start_feed(a + tile.corner.a, plan.a, ROWS, load);
      fetch(&a_feeds[load], plan.a, ROWS, tile.rows, tile.depth);
    }
    FOR_EACH_LOAD(COLUMNS) {
      b_feeds[load] = start_feed(b + tile.corner.b, plan.b, COLUMNS, load);
      fetch(&b_feeds[load], plan.b, COLUMNS, tile.columns, tile.depth);
    }

    Sum sums[SIDE][SIDE];
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; ++i) sums[i / SIDE][i % SIDE] = 0;

#pragma unroll 1
    for (int left = tile.depth, turn = 0; left > 0; left -= DEPTH, turn ^= 1) {
      FOR_EACH_LOAD(ROWS) stash(&a_feeds[load], plan.a, ROWS, a_buffers[turn]);
      FOR_EACH_LOAD(COLUMNS) stash(&b_feeds[load], plan.b, COLUMNS, b_buffers[turn]);
      SYNC();
      FOR_EACH_LOAD(ROWS) fetch(&a_feeds[load], plan.a, ROWS, tile.rows, left - DEPTH);
      FOR_EACH_LOAD(COLUMNS) fetch(&b_feeds[load], plan.b, COLUMNS, tile.columns, left - DEPTH);
      multiply_step(a_buffers[turn] + y, b_buffers[turn] + x, sums);
    }
    SYNC();

    TERCET_UNROLL_ON_GPU
    for (int i = 0; i < SIDE; ++i) {
      TERCET_UNROLL_ON_GPU
      for (int j = 0; j < SIDE; j += 4) {
        put_quad(&plan, tile, (i / 4 * DOWN + y) * 4 + i % 4, j * ACROSS + x * 4, &sums[i][j], c,
                 partials);
      }
    }
  }
}

// From a seed to samples of four pairs, and from those to models.
#pragma once

#include "backend/portable/homography.h"
#include "backend/portable/random.h"

TERCET_NAMESPACE_BEGIN

// Most samples with an outlier are refused, so each model gets several tries.
enum { kMostDraws = 16 };

// Pair `at` of `count` is a random one of its share of the rows. With as many rows, it is row `at`.
TERCET_FUNCTION void gather_pair(TERCET_GLOBAL const float* a, TERCET_GLOBAL const float* b,
                                 TERCET_GLOBAL const int64_t* rows, int64_t row_count,
                                 uint64_t seed, int64_t at, int64_t count,
                                 TERCET_GLOBAL float* pairs) {
  int64_t chosen = at;
  if (count < row_count) {
    const int64_t first = at * row_count / count, end = (at + 1) * row_count / count;
    const philox4x32_ctr_t words = random_block(seed, at, kMostDraws);
    chosen = first + mul_hi(words.v[0], (uint32_t)(end - first));
  }
  const PointPair pair = pair_of_points(a, b, rows[chosen]);
  pairs[at] = pair.ax;
  pairs[count + at] = pair.ay;
  pairs[2 * count + at] = pair.bx;
  pairs[3 * count + at] = pair.by;
}

// The four points of a sample in one image.
TERCET_STRUCT(Quad) {
  float x[4], y[4];
  float areas[4];  // Twice the signed area of the first three, with point i replaced by the last.
};

TERCET_FUNCTION float area_of(const Quad* quad, int i, int j, int k) {
  const float *x = quad->x, *y = quad->y;
  return (x[j] - x[i]) * (y[k] - y[i]) - (x[k] - x[i]) * (y[j] - y[i]);
}

// Centres the points at a mean city-block distance of 1, and finds their areas. Returns false if
// three lie on a line, as far as their rounding lets one tell. A repeated point is such a case.
TERCET_FUNCTION bool normalise_quad(Quad* quad, Frame* frame) {
  float *x = quad->x, *y = quad->y;
  frame->x = (x[0] + x[1] + x[2] + x[3]) * 0.25f;
  frame->y = (y[0] + y[1] + y[2] + y[3]) * 0.25f;
  float spread = 0;
  TERCET_UNROLL
  for (int i = 0; i < 4; ++i) spread += fabs(x[i] - frame->x) + fabs(y[i] - frame->y);
  frame->scale = 4 / spread;
  TERCET_UNROLL
  for (int i = 0; i < 4; ++i) {
    x[i] = (x[i] - frame->x) * frame->scale;
    y[i] = (y[i] - frame->y) * frame->scale;
  }
  const float least_area = 1e-4f + 0x1p-21f * (fabs(frame->x) + fabs(frame->y)) * frame->scale;
  bool is_spread = true;
  TERCET_UNROLL
  for (int i = 0; i < 4; ++i) {
    quad->areas[i] = i < 3 ? area_of(quad, 3, (i + 1) % 3, (i + 2) % 3) : area_of(quad, 0, 1, 2);
    is_spread &= fabs(quad->areas[i]) > least_area;
  }
  return is_spread;
}

// A view of a plane turns all of its triangles over, or none.
TERCET_FUNCTION bool keeps_orientation(const Quad* a, const Quad* b) {
  int flipped = 0;
  TERCET_UNROLL
  for (int i = 0; i < 4; ++i) flipped += (a->areas[i] < 0) != (b->areas[i] < 0) ? 1 : 0;
  return flipped % 4 == 0;
}

// For each of the first three points, the line through the other two is zero at those, so the sum
// of b's points times a's lines maps these three. The areas weigh them so that it maps the fourth.
TERCET_FUNCTION void solve_sample(const Quad* a, const Quad* b, Model* model) {
  float h[kUnknowns + 1] = {0};
  TERCET_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const float weight = b->areas[i] / a->areas[i];
    const float point[3] = {b->x[i] * weight, b->y[i] * weight, weight};
    const float line[3] = {a->y[j] - a->y[k], a->x[k] - a->x[j],
                           a->x[j] * a->y[k] - a->x[k] * a->y[j]};
    TERCET_UNROLL
    for (int at = 0; at <= kUnknowns; ++at) h[at] += point[at / 3] * line[at % 3];
  }
  TERCET_UNROLL
  for (int at = 0; at < kUnknowns; ++at) model->h[at] = h[at] / h[kUnknowns];
}

TERCET_FUNCTION Model propose_model(TERCET_GLOBAL const float* pairs, int count, Proposal proposal,
                                    int index) {
  Model model = {{0, 0, 0}, {0, 0, 0}, {0}, 0, 0, 0, 0, 0};
  while (model.draws < kMostDraws) {
    const philox4x32_ctr_t words =
        random_block(proposal.seed, proposal.first + index, model.draws++);
    Quad a, b;
    TERCET_UNROLL
    for (int i = 0; i < 4; ++i) {
      const PointPair pair = pair_at(pairs, count, mul_hi(words.v[i], (uint32_t)count));
      a.x[i] = pair.ax, a.y[i] = pair.ay, b.x[i] = pair.bx, b.y[i] = pair.by;
    }
    Frame frame_a, frame_b;
    if (!normalise_quad(&a, &frame_a) || !normalise_quad(&b, &frame_b)) continue;
    if (!keeps_orientation(&a, &b)) continue;
    model.a = frame_a;
    model.b = frame_b;
    const float limit = proposal.threshold * frame_b.scale;
    model.strictness = 1 / (limit * limit);
    const float least_spread = proposal.least_spread * frame_b.scale;
    model.least_area = least_spread * least_spread;
    solve_sample(&a, &b, &model);
    break;
  }
  return model;
}

TERCET_NAMESPACE_END

// A candidate for a homography, and how well it fits a pair of points.
//
// All is float32, without fused operations, and scores are integers, so every device takes the same
// decisions. A model carries its own normalisation, taken from its four points. Unlike one for all
// points, no outlier can spoil it, however far away.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

enum { kUnknowns = 8 };

// What a perfect fit adds to a score.
enum { kFullGain = 1024 };

// A GPU's thread scores one model on this many pairs.
enum { kScoredPairs = 128 };

TERCET_STRUCT(PointPair) { float ax, ay, bx, by; };

// A normalised coordinate is (c - origin) * scale.
TERCET_STRUCT(Frame) { float x, y, scale; };

// All zero stands for no model.
TERCET_STRUCT(Model) {
  Frame a, b;
  float h[kUnknowns];  // Between normalised points, in row-major order. The ninth element is 1.
  float strictness;    // One over the square of the normalised threshold.
  float least_area;    // Where it makes less than this of a unit of area, it collapses the plane.
  int score;
  int support;  // The number of inliers that count.
  int draws;    // The samples that were tried for it.
};

TERCET_STRUCT(Proposal) {
  uint64_t seed;
  int64_t first;  // The number of the first model, among all of one search.
  float threshold;
  float least_spread;  // Of a sample's image in b. See Model's least_area.
};

// A model at work on one pair, in normalised coordinates.
TERCET_STRUCT(Transfer) {
  float x, y;       // The point of a, over the homogeneous coordinate of its image.
  float inverse_w;  // One over that coordinate.
  float u, v;       // Its image.
  float du, dv;     // From there to the point of b.
  float error;      // The square of that distance, in thresholds.
};

TERCET_FUNCTION bool is_model(const Model* model) { return model->a.scale > 0; }

// It does not read the score or the support, to which other threads may be adding.
TERCET_FUNCTION Model without_score(TERCET_GLOBAL const Model* from) {
  Model model = {from->a, from->b, {0}, from->strictness, from->least_area, 0, 0, from->draws};
  TERCET_UNROLL
  for (int at = 0; at < kUnknowns; ++at) model.h[at] = from->h[at];
  return model;
}

TERCET_FUNCTION PointPair pair_at(TERCET_GLOBAL const float* pairs, int64_t count, int64_t at) {
  const PointPair pair = {pairs[at], pairs[count + at], pairs[2 * count + at],
                          pairs[3 * count + at]};
  return pair;
}

TERCET_FUNCTION PointPair pair_of_points(TERCET_GLOBAL const float* a, TERCET_GLOBAL const float* b,
                                         int64_t row) {
  const PointPair pair = {a[2 * row], a[2 * row + 1], b[2 * row], b[2 * row + 1]};
  return pair;
}

TERCET_FUNCTION PointPair normalised(const Model* model, PointPair pair) {
  const Frame a = model->a, b = model->b;
  const PointPair moved = {(pair.ax - a.x) * a.scale, (pair.ay - a.y) * a.scale,
                           (pair.bx - b.x) * b.scale, (pair.by - b.y) * b.scale};
  return moved;
}

TERCET_FUNCTION Transfer transfer(const Model* model, PointPair pair) {
  const PointPair p = normalised(model, pair);
  const float* h = model->h;
  Transfer t;
  t.inverse_w = 1 / (h[6] * p.ax + h[7] * p.ay + 1);
  t.x = p.ax * t.inverse_w;
  t.y = p.ay * t.inverse_w;
  t.u = h[0] * t.x + h[1] * t.y + h[2] * t.inverse_w;
  t.v = h[3] * t.x + h[4] * t.y + h[5] * t.inverse_w;
  t.du = p.bx - t.u;
  t.dv = p.by - t.v;
  t.error = (t.du * t.du + t.dv * t.dv) * model->strictness;
  return t;
}

// 1 or 0. A point past the horizon is never near, and neither is one that is not finite.
TERCET_FUNCTION int is_within(Transfer t, float reach) {
  return (t.inverse_w > 0) & (t.error < reach * reach);
}

// The value or 0. A compiler would make a branch of ?: here, and so no vector code.
TERCET_FUNCTION float only_if(int condition, float value) {
  return bits_float(float_bits(value) & (uint32_t)-condition);
}

TERCET_FUNCTION bool flag_of_pair(const Model* model, PointPair pair) {
  if (is_model(model)) return is_within(transfer(model, pair), 1);
  return is_finite(pair.ax) && is_finite(pair.ay) && is_finite(pair.bx) && is_finite(pair.by);
}

TERCET_STRUCT(Consensus) { int score, support; };

TERCET_FUNCTION float determinant_of(const Model* model) {
  const float* h = model->h;
  return h[0] * (h[4] - h[5] * h[7]) - h[1] * (h[3] - h[5] * h[6]) +
         h[2] * (h[3] * h[7] - h[4] * h[6]);
}

// An inlier gains the more, the closer it fits: MSAC's truncated square. It does not count where
// the model collapses the plane, since any point of a would fit there. Areas grow by det / w^3.
TERCET_FUNCTION Consensus consensus_of(const Model* model, TERCET_GLOBAL const float* pairs,
                                       int count, int begin, int end) {
  Consensus found = {0, 0};
  if (!is_model(model)) return found;
  const float least_cube = model->least_area / fabs(determinant_of(model));
  for (int at = begin; at < end; ++at) {
    const Transfer t = transfer(model, pair_at(pairs, count, at));
    const int is_inlier = is_within(t, 1) & (t.inverse_w * t.inverse_w * t.inverse_w > least_cube);
    found.score += (int)(only_if(is_inlier, 1 - t.error) * (int)kFullGain);
    found.support += is_inlier;
  }
  return found;
}

// The first of the best among every `leaders`th model, with the draws of them all.
TERCET_FUNCTION Model pick_leader(TERCET_GLOBAL const Model* models, int count, int leaders,
                                  int leader) {
  int best = leader, best_score = 0, draws = 0;
  for (int at = leader; at < count; at += leaders) {
    const int score = models[at].score;
    best = score > best_score ? at : best;
    best_score = greatest(score, best_score);
    draws += models[at].draws;
  }
  Model picked = models[best];
  picked.draws = draws;
  return picked;
}

TERCET_NAMESPACE_END

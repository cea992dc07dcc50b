// The handle of a feature set, for the entry points that take or give one.
#pragma once

#include "api/boundary.hpp"
#include "ops/features.hpp"
#include "tercet/c/sift.h"

struct tercet_features : tercet::impl::Counted<tercet::impl::Features> {
  explicit tercet_features(tercet::impl::Features features);
  tercet_features(const tercet_features&) = delete;
  tercet_features& operator=(const tercet_features&) = delete;
  ~tercet_features();

  // The features' options as tercet_features_get_origin lends them.
  tercet_array* mask = nullptr;
  tercet_sift_options options{};
};

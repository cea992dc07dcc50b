#include "tercet/c/homography.h"

#include <array>

#include "api/boundary.hpp"
#include "ops/homography.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_find_homography_options kDefaults{
    .struct_size = sizeof kDefaults, .threshold = 3, .seed = 0};

}  // namespace

tercet_status tercet_find_homography_options_init(tercet_find_homography_options* options,
                                                  size_t size) {
  return init_options("find_homography_options_init", options, size, kDefaults);
}

tercet_status tercet_find_homography(const tercet_array* points_a, const tercet_array* points_b,
                                     const tercet_find_homography_options* options,
                                     tercet_array** matrix, tercet_array** inliers) {
  return guard("find_homography", [&] {
    tercet_array*& matrix_output = required("the first output pointer", matrix);
    tercet_array*& inliers_output = required("the second output pointer", inliers);
    const tercet_find_homography_options chosen = options_of(options, kDefaults);
    std::array<tercet_array*, 2> handles{};
    hand_over(find_homography(array_of("points_a", points_a), array_of("points_b", points_b),
                              chosen.threshold, chosen.seed),
              handles.data());
    inliers_output = handles[0];
    matrix_output = handles[1];
  });
}

// From pixels to keypoints. Vectors test each pixel against its six nearest neighbours, without a
// branch; the few that pass get the full test and the refinement one by one.
#define HWY_TARGET_INCLUDE "backend/cpu/sift/detect.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <vector>

#include "backend/cpu/sift/stages-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/sift_detect.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void read_gray_row(const T* image, SiftInput input, int y, float* HWY_RESTRICT gray) {
  const T* red = image + y * input.width;
  if (input.is_color == 0) {
    for (int x = 0; x < input.width; ++x) gray[x] = static_cast<float>(red[x]) / input.range;
    return;
  }
  const std::int64_t plane = std::int64_t{input.height} * input.width;
  const T* green = red + plane;
  const T* blue = green + plane;
  for (int x = 0; x < input.width; ++x) gray[x] = sift_gray(red[x], green[x], blue[x], input.range);
}

// `row` has room for one more pixel at each end.
void double_row(float* HWY_RESTRICT row, int width, float* HWY_RESTRICT doubled) {
  row[-1] = row[0];
  row[width] = row[width - 1];
  for (std::int64_t x = 0; x < width; ++x) {
    doubled[2 * x] = sift_blend(row[x], row[x - 1]);
    doubled[2 * x + 1] = sift_blend(row[x], row[x + 1]);
  }
}

template <class T>
void upscale_rows(const T* image, const SiftInput& input, int begin, int end, float* gray) {
  const std::int64_t width = 2 * std::int64_t{input.width};
  std::vector<float> row(input.width + 2), above(width), here(width), below(width);
  const auto read = [&](int y, std::vector<float>& doubled) {
    read_gray_row(image, input, std::clamp(y, 0, input.height - 1), &row[1]);
    double_row(&row[1], input.width, doubled.data());
  };
  const auto blend = [](float nearer, float farther) { return sift_blend(nearer, farther); };
  read(begin - 1, here);
  read(begin, below);
  for (int y = begin; y < end; ++y) {
    above.swap(here);
    here.swap(below);
    read(y + 1, below);
    float* upper = gray + 2 * width * y;
    std::transform(here.begin(), here.end(), above.begin(), upper, blend);
    std::transform(here.begin(), here.end(), below.begin(), upper + width, blend);
  }
}

template <class T>
void prepare_rows(const T* image, const SiftInput& input, float* gray) {
  parallel_for(input.height, 16 * std::int64_t{input.width}, [&](auto begin, auto end) {
    if (input.upscale != 0) return upscale_rows(image, input, begin, end, gray);
    for (std::int64_t y = begin; y < end; ++y) {
      read_gray_row(image, input, y, gray + y * input.width);
    }
  });
}

// A bit for each lane that may be an extremum.
HWY_INLINE std::uint64_t screen(SiftNeighbours around, int count, float threshold) {
  const Tag<float> tag;
  const auto level = [&](std::int64_t offset) { return load_real(around.centre + offset, count); };
  const auto difference = [&](int offset) {
    return level(around.level_size + offset) - level(offset);
  };
  const Vector<float> centre = difference(0);
  const std::array<Vector<float>, 6> neighbours{
      difference(-1),
      difference(1),
      difference(-around.width),
      difference(around.width),
      level(0) - level(-around.level_size),
      level(2 * around.level_size) - level(around.level_size)};
  Vector<float> low = neighbours[0], high = neighbours[0];
  for (const Vector<float>& neighbour : neighbours) {
    low = hn::Min(low, neighbour);
    high = hn::Max(high, neighbour);
  }
  const auto passes = hn::Or(hn::And(centre > splat(threshold), centre >= high),
                             hn::And(centre < splat(-threshold), centre <= low));
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(tag, passes, bits.data());
  return std::bit_cast<std::uint64_t>(bits);
}

void search_row(const float* levels, const SiftPyramid& layout, SiftSite row,
                const List<SiftSite>& sites) {
  const SiftOctave octave = layout.octaves[row.octave];
  const float threshold = sift_site_threshold(layout.criteria.min_contrast);
  for_each_vector<kLanes<float>>(kSiftBorder, octave.width - kSiftBorder, [&](int x, int count) {
    for (int layer = 1; layer <= layout.criteria.layers; ++layer) {
      SiftSite site{row.octave, layer, row.y, x};
      std::uint64_t lanes = screen(sift_neighbours(levels, octave, site), count, threshold);
      for (; lanes != 0; lanes &= lanes - 1) {
        site.x = x + std::countr_zero(lanes);
        if (sift_is_extremum(sift_neighbours(levels, octave, site))) sites.append(site);
      }
    }
  });
}

}  // namespace

void prepare_gray(const View& image, const View& gray, const SiftInput& input) {
  visit_sift_pixel(image.dtype,
                   [&]<class T>() { prepare_rows(image.data<T>(), input, gray.data<float>()); });
}

void find_sites(const PyramidView& pyramid, const ListView& sites) {
  const List<SiftSite> list(sites);
  for (int index = pyramid.layout.first_octave; index < pyramid.layout.end_octave; ++index) {
    const SiftOctave octave = pyramid.layout.octaves[index];
    const std::int64_t row_cost = std::int64_t{octave.width} * 8 * pyramid.layout.criteria.layers;
    parallel_for(octave.height - 2 * kSiftBorder, row_cost, [&](auto begin, auto end) {
      for (std::int64_t row = begin; row < end; ++row) {
        search_row(pyramid.levels.data<float>(), pyramid.layout,
                   {index, 0, static_cast<int>(row) + kSiftBorder, 0}, list);
      }
    });
  }
}

void refine_sites(const PyramidView& pyramid, const ListView& sites, const View& claims,
                  const ListView& keypoints) {
  const std::span<const SiftSite> found = List<SiftSite>(sites).stored();
  const List<SiftKeypoint> list(keypoints);
  const SiftPyramid& layout = pyramid.layout;
  const auto* mask = pyramid.mask.data<std::uint8_t>();
  parallel_for(std::ssize(found), 2048, [&](auto begin, auto end) {
    for (SiftSite site : found.subspan(begin, end - begin)) {
      const SiftOctave octave = layout.octaves[site.octave];
      SiftKeypoint keypoint;
      if (!sift_refine(pyramid.levels.data<float>(), octave, layout.criteria, &site, &keypoint) ||
          !sift_is_in_core(site, octave, layout.core) ||
          !sift_passes_mask(keypoint, layout.upscale, mask, layout.mask_width)) {
        continue;
      }
      const std::int64_t pixel = sift_site_offset(octave, site);
      const std::uint32_t bit = 1U << (pixel % 32);
      const std::atomic_ref word(claims.data<std::uint32_t>()[pixel / 32]);
      if ((word.fetch_or(bit, std::memory_order_relaxed) & bit) == 0) list.append(keypoint);
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

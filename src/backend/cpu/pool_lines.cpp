// Shares the tasks of a plan among threads. Small planes would leave most lanes idle, so a block of
// them is turned into the channels of one image, and back.
#include "backend/cpu/pool_lines.hpp"

#include <algorithm>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {
namespace {

struct Operands {
  // From image `first` on.
  Operands skip(std::int64_t first, std::int64_t image_sources, std::int64_t image_targets) const {
    Operands rest = *this;
    rest.sources += first * image_sources * value_size;
    rest.values += first * image_targets * value_size;
    rest.indices += first * image_targets * index_size;
    return rest;
  }

  const std::byte *sources, *sources_end;
  std::byte *values, *indices;
  int value_size, index_size;
};

class LineRunner {
 public:
  LineRunner(const LineWork& work, const View& sources, int channels)
      : kernels_(work.kernels),
        plan_(plan_lines(work, channels, size_of(sources.dtype))),
        height_(static_cast<int>(plan_.rows.size())),
        image_sources_(sources.shape[1] * sources.shape[2] * channels),
        bands_(divide_up(height_, plan_.band_height)) {}

  std::int64_t image_tasks() const { return bands_ * std::ssize(plan_.tiles); }

  AlignedVector<std::byte> scratch() const {
    return AlignedVector<std::byte>(LineTask::kBuffers * plan_.capacity * kernels_.lane_size);
  }

  void run(const Operands& all, std::int64_t begin, std::int64_t end, std::byte* scratch) const {
    const std::int64_t limit = first_output(place_of(end));
    Place place = place_of(begin);
    for (std::int64_t task = begin; task < end; ++task) {
      const Range rows{place.row, place.row + std::min(plan_.band_height, height_ - place.row)};
      const std::int64_t first = first_output(place);
      kernels_.fold({plan_, plan_.tiles[place.tile], rows,
                     all.sources + place.image * image_sources_ * all.value_size, all.sources_end,
                     all.values + first * all.value_size, all.indices + first * all.index_size,
                     limit - first, all.value_size, all.index_size, scratch});
      if (++place.tile < std::ssize(plan_.tiles)) continue;
      place = rows.end < height_ ? Place{place.image, rows.end, 0} : Place{place.image + 1, 0, 0};
    }
  }

 private:
  struct Place {
    std::int64_t image;
    int row, tile;
  };

  Place place_of(std::int64_t task) const {
    const std::int64_t tiles = std::ssize(plan_.tiles), band = task / tiles;
    return {band / bands_, static_cast<int>(band % bands_) * plan_.band_height,
            static_cast<int>(task % tiles)};
  }

  std::int64_t first_output(Place place) const {
    const std::int64_t row = place.image * height_ + place.row;
    return (row * plan_.target_width + plan_.tiles[place.tile].targets.begin) * plan_.channels;
  }

  LineKernels kernels_;
  LinePlan plan_;
  int height_;
  std::int64_t image_sources_, bands_;
};

std::int64_t image_size(const View& view) { return view.shape[1] * view.shape[2] * view.shape[3]; }

// Roughly the bytes that an image's loads and stores move.
std::int64_t image_cost(const LineWork& work, const View& sources, const View& targets) {
  const WindowAxis rows = work.tiling.rows;
  const std::int64_t overlap =
      divide_up(std::int64_t{most_real_taps(rows)} * rows.count, rows.length);
  return 4 * overlap * (image_size(sources) + image_size(targets));
}

// Returns the number of planes that it has taken.
std::int64_t fold_small_planes(const LineWork& work, const View& sources, const View& targets,
                               const Operands& all) {
  constexpr int kMostPixels = 256, kSlack = 64;
  const int block = std::max(64 / all.value_size, 32);
  const std::int64_t blocks = sources.shape[0] / block;
  if (blocks == 0 || sources.shape[3] > 1 ||
      std::max(image_size(sources), image_size(targets)) > kMostPixels) {
    return 0;
  }
  const int inputs = static_cast<int>(image_size(sources));
  const int outputs = static_cast<int>(image_size(targets));
  const std::int64_t input_room = inputs * block + kSlack, output_room = outputs * block + kSlack;
  const LineRunner runner(work, sources, block);
  const auto transpose = work.kernels.transpose;
  const auto fold_blocks = [&](std::int64_t begin, std::int64_t end) {
    AlignedVector<std::byte> scratch = runner.scratch(), pixels(input_room * all.value_size),
                             values(output_room * all.value_size),
                             indices(output_room * all.index_size);
    const Operands turned{pixels.data(),  pixels.data() + pixels.size(),
                          values.data(),  indices.data(),
                          all.value_size, all.index_size};
    for (std::int64_t first = begin * block; first < end * block; first += block) {
      const Operands planes = all.skip(first, inputs, outputs);
      transpose(sources.dtype, planes.sources, block, inputs, (sources.shape[0] - first) * inputs,
                pixels.data());
      runner.run(turned, 0, runner.image_tasks(), scratch.data());
      transpose(sources.dtype, values.data(), outputs, block, output_room, planes.values);
      if (all.index_size == 0) continue;
      transpose(all.index_size == 4 ? DType::int32 : DType::int64, indices.data(), outputs, block,
                output_room, planes.indices);
    }
  };
  parallel_for(blocks, block * image_cost(work, sources, targets), fold_blocks);
  return blocks * block;
}

}  // namespace

void fold_in_lines(const LineWork& work, const View& sources, const View& targets,
                   const std::optional<View>& indices) {
  const Operands all{sources.data<std::byte>(),
                     sources.data<std::byte>() + sources.bytes(),
                     targets.data<std::byte>(),
                     indices ? indices->data<std::byte>() : nullptr,
                     static_cast<int>(size_of(sources.dtype)),
                     indices ? static_cast<int>(size_of(indices->dtype)) : 0};
  const std::int64_t done = fold_small_planes(work, sources, targets, all);
  if (done == sources.shape[0]) return;
  const Operands rest = all.skip(done, image_size(sources), image_size(targets));
  const LineRunner runner(work, sources, static_cast<int>(sources.shape[3]));
  parallel_for((sources.shape[0] - done) * runner.image_tasks(),
               image_cost(work, sources, targets) / runner.image_tasks(),
               [&](std::int64_t begin, std::int64_t end) {
                 runner.run(rest, begin, end, runner.scratch().data());
               });
}

}  // namespace tercet::impl::cpu

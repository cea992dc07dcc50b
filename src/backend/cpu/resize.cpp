// A few rows of the target are made at a time: each is weighed down from the source into a line
// that stays in the cache, and then all are weighed across together, sharing their weights.
#define HWY_TARGET_INCLUDE "backend/cpu/resize.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/resize_across-inl.hpp"
#include "backend/cpu/resize_corners-inl.hpp"
#include "backend/cpu/resize_down-inl.hpp"
#include "backend/cpu/resize_pick-inl.hpp"
#include "backend/cpu/resize_sum-inl.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/small_planes-inl.hpp"
#include "backend/resize.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// What a resize is, apart from its memory.
struct Geometry {
  const ResizeAxis &down, &across;
  DType from, to;
  int channels;
};

// One panel of the target in any number of images. A task is a strip of a bundle of lines, which
// are numbered through all images.
template <class Real>
class PanelResizer {
 public:
  PanelResizer(const Geometry& geometry, Range rows, Range columns)
      : geometry_(geometry),
        rows_(geometry.down, rows),
        columns_(geometry.across, columns, geometry.channels),
        corner_((std::int64_t{rows.begin} * geometry.across.bands.count + columns.begin) *
                geometry.channels),
        bundle_(columns_.turns_lines() ? kWidth : kLines),
        strip_(strip_width()),
        pitch_(round_up(source_span(geometry.across, strip_) * geometry.channels, kWidth) + kWidth),
        by_height_(divider_of(rows_.size())),
        by_strips_(divider_of(divide_up(columns_.positions.size(), strip_))) {
    visit_pixel(geometry.from, [&]<class T>() {
      if constexpr (std::is_same_v<RealFor<T>, Real>) weigh_down_ = weigh_down<T>;
    });
    visit_pixel(geometry.to, [&]<class T>() {
      if constexpr (std::is_same_v<RealFor<T>, Real>) {
        write_ = geometry.channels < kWidth ? write_few_channels<T> : write_many_channels<T>;
        blend_ = blend_corners<T>;
      }
    });
  }

  std::int64_t tasks(std::int64_t images) const {
    return divide_up(images * rows_.size(), bundle_) * by_strips_.divisor;
  }
  std::int64_t task_cost() const {
    return bundle_ * (pitch_ * rows_.taps + strip_ * geometry_.channels) * sizeof(Real);
  }

  // A row of zeros, the lines, and as much again if they are to be turned.
  AlignedVector<Real> make_room() const {
    if (blends_corners()) return {};
    return AlignedVector<Real>(pitch_ + (columns_.turns_lines() ? 2 : 1) * room_of_lines());
  }

  HWY_NOINLINE void run(const void* source, void* target, std::int64_t images, std::int64_t begin,
                        std::int64_t end, Real* room) const {
    const ResizeBands down = geometry_.down.bands, across = geometry_.across.bands;
    const ResizeTable<Real>& columns = columns_.positions;
    const int channels = geometry_.channels, height = rows_.size();
    const std::int64_t from_size = size_of(geometry_.from), to_size = size_of(geometry_.to);
    const std::int64_t from_pitch = std::int64_t{across.length} * channels,
                       to_pitch = std::int64_t{across.count} * channels;
    const auto* from = static_cast<const std::byte*>(source);
    auto* to = static_cast<std::byte*>(target) + corner_ * to_size;
    // Whole vectors are faster, but rows that start past this have no room for them.
    const std::int64_t last_roomy = (images * down.length - rows_.taps + 1) * from_pitch - pitch_;
    const bool has_lines = !blends_corners();
    std::array<std::byte*, std::max(kWidth, kLines)> rows;

    for (std::int64_t task = begin; task < end; ++task) {
      const Division place = divide(task, by_strips_);
      const auto left = static_cast<int>(place.remainder * strip_);
      const Range strip{left, least(left + static_cast<int>(strip_), columns.size())};
      const int skipped = columns.firsts[left] * channels;
      const int span = (columns.firsts[strip.end - 1] + columns.taps) * channels - skipped;
      RowLayout layout{room, from_pitch, rows_.taps, 1, 0};
      auto [image, y] = divide(place.quotient * bundle_, by_height_);
      int count = 0;
      for (; count < bundle_ && image < images; ++count) {
        const std::int64_t start = (image * down.length + rows_.firsts[y]) * from_pitch;
        rows[count] = to + (image * down.count + y) * to_pitch * to_size;
        if (has_lines) {
          layout.width = start + skipped <= last_roomy ? (span + kWidth - 1) & -kWidth : span;
          weigh_down_(from + (start + skipped) * from_size, rows_.weights_of(y), layout,
                      room + (1 + count) * pitch_);
        } else {
          blend_(from + start * from_size, rows_.weights_of(y), layout, columns, strip, channels,
                 rows[count]);
        }
        if (++y == height) {
          y = 0;
          ++image;
        }
      }
      if (has_lines) write_lines(room + pitch_, count, strip, rows.data());
    }
  }

 private:
  static constexpr int kWidth = kLanes<Real>;

  bool blends_corners() const {
    return geometry_.channels >= kWidth && geometry_.from == geometry_.to && rows_.taps <= 2 &&
           columns_.positions.taps <= 2;
  }

  std::int64_t strip_width() const {
    // Lines of this many elements stay in the cache. A strip is several times as wide as the
    // overlap of two bands, which both it and its neighbour take down.
    constexpr std::int64_t kSpan = 2048, kOverlaps = 8;
    const ResizeAxis& axis = geometry_.across;
    const std::int64_t channels = geometry_.channels, count = columns_.positions.size();
    if (blends_corners()) return std::min(count, divide_up(8 * kSpan, channels));
    const std::int64_t overlap = axis.taps - axis.bands.slope / axis.bands.by.divisor;
    // Pixels that are far apart are not worth reading all between.
    if (channels >= kWidth && overlap <= -axis.taps) return 1;
    const std::int64_t span = axis.taps + std::max(kSpan / channels, kOverlaps * overlap);
    const std::int64_t widest = std::min(positions_within(axis, span), kSpan);
    const std::int64_t width = divide_up(count, divide_up(count, widest));
    return channels >= kWidth || columns_.turns_lines() ? width : round_up(width, kWidth);
  }

  std::int64_t room_of_lines() const {
    if (!columns_.turns_lines()) return kLines * pitch_;
    return (std::max(pitch_, strip_ * geometry_.channels) + kWidth) * kWidth;
  }

  // Lines past the end repeat the last.
  HWY_INLINE void write_lines(Real* lines, int count, Range strip, std::byte** rows) const {
    for (int line = count; line < bundle_; ++line) {
      std::copy_n(lines + (count - 1) * pitch_, pitch_, lines + line * pitch_);
      rows[line] = rows[count - 1];
    }
    // The processor does not foresee writes that hop between rows. Short ones are fetched a whole
    // bundle ahead.
    constexpr std::int64_t kShortRow = 512, kAheadInRow = 64;
    const std::int64_t row = std::int64_t{geometry_.across.bands.count} * geometry_.channels;
    const Bundle<Real> bundle{lines, pitch_, strip, rows,
                              row <= kShortRow ? kLines * row : kAheadInRow};
    if (!columns_.turns_lines()) return write_(columns_, bundle);
    write_turned_lines(columns_, bundle, lines, lines + room_of_lines(), geometry_.to);
  }

  const Geometry& geometry_;
  ResizeTable<Real> rows_;
  AcrossTables<Real> columns_;
  std::int64_t corner_;  // Of the panel, in an image of the target.
  int bundle_;
  std::int64_t strip_, pitch_;
  Divider by_height_, by_strips_;
  decltype(&weigh_down<Real>) weigh_down_ = nullptr;
  decltype(&write_few_channels<Real>) write_ = nullptr;
  decltype(&blend_corners<Real>) blend_ = nullptr;
};

template <class Real>
void resize_images(const View& source, const View& target, const ResizeAxis& down,
                   const ResizeAxis& across) {
  const auto channels = static_cast<int>(source.shape[3]);
  if (has_small_planes<Real>(source, target, channels)) {
    const Geometry geometry{down, across, kDTypeOf<Real>, kDTypeOf<Real>, kLanes<Real>};
    const PanelResizer<Real> resizer(geometry, {0, down.bands.count}, {0, across.bands.count});
    return filter_small_planes<Real>(source, target, [&] {
      return [&, room = resizer.make_room()](const Real* from, Real* to) mutable {
        resizer.run(from, to, 1, 0, resizer.tasks(1), room.data());
      };
    });
  }
  const Geometry geometry{down, across, source.dtype, target.dtype, channels};
  const int panel_width = kMostTableWeights / (across.taps * least(channels, kLanes<Real>));
  for_each_panel(down.bands.count, kMostTableWeights / down.taps, [&](Range rows) {
    for_each_panel(across.bands.count, panel_width, [&](Range columns) {
      const PanelResizer<Real> resizer(geometry, rows, columns);
      const std::int64_t images = source.shape[0];
      parallel_for(resizer.tasks(images), resizer.task_cost(), [&](auto begin, auto end) {
        resizer.run(source.data<void>(), target.data<void>(), images, begin, end,
                    resizer.make_room().data());
      });
    });
  });
}

struct Resize final : ResizeKernels {
  void resize(Launch& /*launch*/, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    if (source.dtype == DType::float64) return resize_images<double>(source, target, down, across);
    resize_images<float>(source, target, down, across);
  }

  void pick(Launch& /*launch*/, const View& source, const View& target, const ResizeAxis& down,
            const ResizeAxis& across) const override {
    pick_pixels(source, target, down, across);
  }

  void sum_bands(Launch& launch, const View& source, const View& target, const ResizeAxis& axis,
                 int runs) const override {
    visit_pixel(source.dtype,
                [&]<class T>() { sum_long_bands<T>(launch, source, target, axis, runs); });
  }
};

}  // namespace

const ResizeKernels& resize_kernels() { return instance<Resize>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

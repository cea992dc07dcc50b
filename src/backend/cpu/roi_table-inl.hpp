// The taps of many boxes, which all blocks of channels share.
#if defined(TERCET_CPU_ROI_TABLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_TABLE_INL
#undef TERCET_CPU_ROI_TABLE_INL
#else
#define TERCET_CPU_ROI_TABLE_INL
#endif

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/roi_line-inl.hpp"
#include "backend/cpu/roi_schedule.hpp"
#include "backend/cpu/roi_slab-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Real>
struct ListedBox {
  BoxTaps<Real> taps;
  Rectangle extent;

  std::int64_t reads() const {
    return std::ssize(taps.rows.all()) * std::ssize(taps.columns.all());
  }
};

template <class Real>
class TapTable {
 public:
  TapTable(const View& rois, RoiRule<Real> rule, const RoiShape& shape)
      : rois_(rois.data<Real>()), rule_(rule), shape_(shape) {}

  // Of boxes that follow each other in a schedule.
  void list(std::span<const std::int64_t> boxes) {
    boxes_ = boxes;
    listed_.resize(boxes.size());
    pieces_.resize(divide_up(std::ssize(boxes), kPiece));
    const std::int64_t bins = std::int64_t{shape_.bin_rows} + shape_.bin_columns;
    parallel_for(std::ssize(pieces_), kPiece * bins * kBinCost, [&](auto begin, auto end) {
      for (std::int64_t piece = begin; piece < end; ++piece) list_piece(piece);
    });
  }

  bool holds(const BoxRun& run) const {
    return !boxes_.empty() && &run.boxes.front() >= &boxes_.front() &&
           &run.boxes.back() <= &boxes_.back();
  }

  std::span<const ListedBox<Real>> operator[](const BoxRun& run) const {
    return std::span(listed_).subspan(run.boxes.data() - boxes_.data(), run.boxes.size());
  }

 private:
  static constexpr int kPiece = 8;  // Boxes.
  static constexpr int kBinCost = 1024;

  // On lines of its own, since a thread changes it for every tap.
  struct alignas(64) Piece {
    RoiTaps<Real> rows, columns;
  };

  static Range pixels_of(Taps<Real> taps) {
    if (taps.empty()) return {0, 0};
    const auto [first, last] = std::ranges::minmax(taps, {}, &RoiTap<Real>::pixel);
    return {first.pixel, last.pixel + 1};
  }

  void list_piece(std::int64_t piece) {
    constexpr std::array<Real, 5> kNowhere{0, INFINITY, INFINITY, INFINITY, INFINITY};
    const std::size_t first = piece * kPiece;
    const std::size_t count = std::min<std::size_t>(kPiece, boxes_.size() - first);
    const std::size_t down = shape_.bin_rows, across = shape_.bin_columns;
    auto& [rows, columns] = pieces_[piece];
    rows.start(count * down), columns.start(count * across);
    for (const std::int64_t box : boxes_.subspan(first, count)) {
      const Real* row = rois_ + 5 * box;
      if (roi_image(row, shape_.batch) < 0) row = kNowhere.data();
      rows.append(row, rule_, roi_axis(shape_, true));
      columns.append(row, rule_, roi_axis(shape_, false));
    }
    for (std::size_t box = 0; box < count; ++box) {
      const BoxTaps<Real> taps{rows.bins(box * down, down), columns.bins(box * across, across)};
      listed_[first + box] = {taps, {pixels_of(taps.rows.all()), pixels_of(taps.columns.all())}};
    }
  }

  const Real* rois_;
  RoiRule<Real> rule_;
  RoiShape shape_;
  std::span<const std::int64_t> boxes_;
  std::vector<Piece> pieces_;
  std::vector<ListedBox<Real>> listed_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

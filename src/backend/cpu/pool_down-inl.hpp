// The first step of pool_lines.hpp: from rows to lines, two vectors at a time. It asks for the
// sources of later tasks as it goes.
#if defined(TERCET_CPU_POOL_DOWN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_DOWN_INL
#undef TERCET_CPU_POOL_DOWN_INL
#else
#define TERCET_CPU_POOL_DOWN_INL
#endif

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>
#include <vector>

#include "backend/cpu/pool_lines.hpp"
#include "backend/cpu/pool_summary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class T, Folding folding>
using SummaryFor =
    std::conditional_t<folding == Folding::maxima, Maxima<CarrierFor<T>>, Sums<RealFor<T>>>;

// Folds the rows of a task's sources into lines. A maximum's pixel is the first of its row.
template <class T, Folding folding>
class RowFolder {
  using Summary = SummaryFor<T, folding>;
  using Value = typename Summary::Value;
  using Index = typename Summary::Index;

 public:
  HWY_INLINE explicit RowFolder(const LineTask& task)
      : width_(task.plan.source_width),
        row_step_(task.plan.row_step),
        pitch_(width_ * task.plan.channels),
        length_((task.tile.sources.end - task.tile.sources.begin) * task.plan.channels),
        ahead_(task.plan.ahead),
        end_(reinterpret_cast<const T*>(task.sources_end)) {
    const int left = task.tile.sources.begin * task.plan.channels;
    image_ = reinterpret_cast<const T*>(task.image) + left;
    if constexpr (folding == Folding::shares) {
      heights_ = std::get<std::vector<Value>>(task.plan.divisors).data();
      widths_ = heights_ + task.plan.window_rows + left;
    }
  }

  // On to what the line holds, unless these rows are its first.
  HWY_INLINE void fold(std::int64_t y, std::int64_t rows, bool is_first, Value* values,
                       Index* pixels) const {
    const Group group{
        image_ + y * pitch_, (rows - 1) * row_step_ * pitch_, y, is_first, values, pixels};
    // Whole vectors are read past the end of a row, but not past that of the array.
    const std::int64_t paired =
        std::min(length_, end_ - (group.top + group.depth) - kWidth + 1) - kWidth;
    std::int64_t x = 0;
    for (; x < paired; x += 2 * kWidth) fold_vectors<2>(group, x, kWidth);
    for (; x < length_; x += kWidth) {
      fold_vectors<1>(group, x, lanes_before<kWidth>(end_, group.top + group.depth + x));
    }
  }

 private:
  static constexpr std::int64_t kWidth = kLanes<Value>;

  struct Group {
    const T* top;
    std::int64_t depth, y;
    bool is_first;
    Value* values;
    Index* pixels;
  };

  template <int count>
  HWY_INLINE void fold_vectors(const Group& group, std::int64_t x, int lanes) const {
    const T *from = group.top + x, *last = from + group.depth;
    std::int64_t y = group.y;
    auto pixel = splat<Index>(y * width_);
    const auto read = [&](int i) __attribute__((always_inline)) {
      if (i * sizeof(T) * kWidth % 64 == 0) fetch_ahead(from + i * kWidth, ahead_);
      auto value = Summary::load_values(from + i * kWidth, lanes);
      if constexpr (folding == Folding::shares) value *= splat(heights_[y]);
      return Summary{value, pixel};
    };
    std::array<Summary, count> summaries;
    for (int i = 0; i < count; ++i) summaries[i] = read(i);
    while (from != last) {
      from += row_step_ * pitch_;
      y += row_step_;
      pixel += splat<Index>(row_step_ * width_);
      for (int i = 0; i < count; ++i) summaries[i].take_later(read(i));
    }
    for (Summary summary : summaries) {
      if constexpr (folding == Folding::shares) summary.values *= load(widths_ + x);
      if (HWY_UNLIKELY(!group.is_first)) {
        Summary earlier{load(group.values + x), load(group.pixels + x)};
        earlier.take_later(summary);
        summary = earlier;
      }
      store(summary.values, group.values + x);
      if constexpr (Summary::kLocates) store(summary.pixels, group.pixels + x);
      x += kWidth;
    }
  }

  std::int64_t width_, row_step_, pitch_, length_, ahead_;
  const T *image_, *end_;
  const Value *heights_ = nullptr, *widths_ = nullptr;
};

template <class T, Folding folding>
HWY_NOINLINE void fold_down(const LineTask& task) {
  using Value = typename SummaryFor<T, folding>::Value;
  const RowFolder<T, folding> folder(task);
  const std::int64_t pitch = task.plan.line_pitch, row_step = task.plan.row_step;
  auto* values = task.buffer<Value>(LineTask::kLines);
  auto* pixels = task.buffer<IndexFor<Value>>(LineTask::kLinePixels);
  for (const PoolSpan ys :
       std::span(task.plan.rows).subspan(task.rows.begin, task.rows.end - task.rows.begin)) {
    if (folding == Folding::shares && ys.count == 0) std::fill_n(values, pitch, 0);
    for (int done = 0; done < ys.count; done += kGroupRows) {
      folder.fold(ys.first + done * row_step, std::min(ys.count - done, kGroupRows), done == 0,
                  values, pixels);
    }
    values += pitch;
    pixels += pitch;
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

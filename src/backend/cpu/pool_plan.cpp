// Cuts rows into tiles whose lines stay in the first-level cache, and tiles into bundles.
#include <algorithm>
#include <bit>
#include <utility>

#include "backend/cpu/pool_lines.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {
namespace {

// One axis, as the outputs see it.
class FoldedAxis {
 public:
  FoldedAxis(const WindowAxis& axis, Folding folding)
      : axis_(axis), by_count_(is_adaptive(axis) ? divider_of(axis.count) : Divider{}) {
    if (folding == Folding::shares) cover_ = plan_cover(axis);
  }

  int sources() const { return cover_ ? axis_.count : axis_.length; }
  int targets() const { return cover_ ? axis_.length : axis_.count; }
  int step() const { return std::min(cover_ ? cover_->window_step : axis_.dilation, sources()); }

  // Away from the edges, spans repeat after this many targets.
  int period() const { return cover_ ? axis_.stride : 1; }

  // So many targets that the sources which they share with their neighbours cost little.
  std::int64_t fewest_targets() const {
    const std::int64_t span = std::int64_t{axis_.size - 1} * axis_.dilation;
    return cover_ ? 4 * span : 4 * (span / (is_adaptive(axis_) ? axis_.size : axis_.stride));
  }

  std::vector<PoolSpan> spans(Range targets) const {
    std::vector<PoolSpan> spans(targets.end - targets.begin);
    int target = targets.begin;
    for (PoolSpan& span : spans) span = span_of(target++);
    return spans;
  }

 private:
  PoolSpan span_of(int target) const {
    if (!cover_) return real_span(axis_, by_count_, target);
    const Cover cover = cover_of(*cover_, target);
    if (cover.count > 0) return {cover.window, cover.count};
    // It reads nothing, but is best placed near its neighbours.
    return {std::min(quotient_of(target + axis_.before, cover_->by_stride), axis_.count - 1), 0};
  }

  WindowAxis axis_;
  Divider by_count_;
  std::optional<CoverAxis> cover_;
};

void bundle_channels(LinePattern& pattern, int channels, int lanes) {
  pattern.bundles.reserve(pattern.spans.size() * divide_up(channels, lanes));
  int target = 0;
  for (const PoolSpan span : pattern.spans) {
    for (int channel = 0; channel < channels; channel += lanes) {
      pattern.bundles.push_back(
          {span.first * channels + channel, target + channel, span.count, span.first});
    }
    target += channels;
  }
}

// A bundle takes outputs for as long as it has lanes, and their first taps are within its reach.
void bundle_columns(LinePattern& pattern, const LinePlan& plan, int lanes) {
  const int channels = plan.channels, count = static_cast<int>(pattern.spans.size()) * channels;
  for (auto* table : {&pattern.offsets, &pattern.columns, &pattern.extents}) {
    table->resize(std::size_t{1} * count + lanes);
  }
  Bundle bundle{pattern.spans[0].first * channels, 0, 0, 0};
  int target = 0, furthest = bundle.source;
  const auto close = [&] {
    for (int at = bundle.target; at < target; ++at) pattern.offsets[at] -= bundle.source;
    pattern.bundles.push_back(bundle);
  };
  for (const PoolSpan span : pattern.spans) {
    for (int source = span.first * channels; source < (span.first + 1) * channels; ++source) {
      const int spread = std::max(furthest, source) - std::min(bundle.source, source);
      if (target - bundle.target == lanes || spread >= plan.reach * lanes) {
        close();
        bundle = {source, target, 0, 0};
        furthest = source;
      }
      bundle.source = std::min(bundle.source, source);
      bundle.taps = std::max(bundle.taps, span.count);
      furthest = std::max(furthest, source);
      pattern.offsets[target] = source;
      pattern.columns[target] = span.first;
      pattern.extents[target++] = (span.count - 1) * plan.column_step + 1;
    }
  }
  close();
}

void add_tile(LinePlan& plan, const FoldedAxis& columns, Range targets, int lanes) {
  std::vector<PoolSpan> spans = columns.spans(targets);
  Range sources{columns.sources(), 0};
  for (const PoolSpan span : spans) {
    sources.begin = std::min(sources.begin, span.first);
    sources.end =
        std::max(sources.end, span.first + std::max(span.count - 1, 0) * plan.column_step + 1);
  }
  for (PoolSpan& span : spans) span.first -= sources.begin;
  const auto same = [](PoolSpan a, PoolSpan b) { return a.first == b.first && a.count == b.count; };
  if (plan.patterns.empty() || !std::ranges::equal(spans, plan.patterns.back().spans, same)) {
    LinePattern& pattern = plan.patterns.emplace_back();
    pattern.spans = std::move(spans);
    if (plan.reach == 0) {
      bundle_channels(pattern, plan.channels, lanes);
    } else {
      bundle_columns(pattern, plan, lanes);
    }
  }
  plan.tiles.push_back({sources, targets, static_cast<int>(plan.patterns.size()) - 1});
  const std::int64_t width = std::max(sources.end - sources.begin, targets.end - targets.begin);
  plan.line_pitch = std::max(plan.line_pitch, round_up(width * plan.channels, lanes));
}

bool has_exact_reciprocals(const WindowAxis& axis) {
  for (int window = 0; window < axis.count; ++window) {
    if (!std::has_single_bit(static_cast<unsigned>(real_tap_count(axis, window)))) return false;
  }
  return true;
}

template <class Real>
void list_divisors(LinePlan& plan, const LineWork& work) {
  const WindowAxis rows = work.counted.rows, columns = work.counted.columns;
  plan.has_reciprocals = work.folding == Folding::shares ||
                         (has_exact_reciprocals(rows) && has_exact_reciprocals(columns));
  auto& divisors = std::get<std::vector<Real>>(plan.divisors);
  divisors.assign(rows.count + std::int64_t{columns.count} * plan.channels + work.kernels.lanes, 1);
  auto to = divisors.begin();
  for (const auto& [axis, repeats] : {std::pair(rows, 1), std::pair(columns, plan.channels)}) {
    for (int window = 0; window < axis.count; ++window) {
      const auto taps = static_cast<Real>(real_tap_count(axis, window));
      to = std::fill_n(to, repeats, plan.has_reciprocals ? 1 / taps : taps);
    }
  }
}

}  // namespace

LinePlan plan_lines(const LineWork& work, int channels, std::int64_t element_size) {
  constexpr int kTileElements = 1024, kBandElements = 768;
  const FoldedAxis rows(work.tiling.rows, work.folding), columns(work.tiling.columns, work.folding);
  const int lanes = work.kernels.lanes, width = columns.targets();
  LinePlan plan{};
  plan.channels = channels;
  plan.source_width = columns.sources();
  plan.target_width = width;
  plan.row_step = rows.step();
  plan.column_step = columns.step();
  plan.rows = rows.spans({0, rows.targets()});
  plan.window_rows = work.tiling.rows.count;
  if (channels < lanes) plan.reach = plan.source_width - width > width / 2 ? 2 : 1;

  const std::int64_t elements = std::int64_t{channels} * std::max(plan.source_width, width);
  const std::int64_t wanted = divide_up(width, divide_up(elements, kTileElements));
  const std::int64_t tile_width =
      round_up(std::max(wanted, columns.fewest_targets()), columns.period());
  for (std::int64_t begin = 0; begin < width; begin += tile_width) {
    const std::int64_t end = std::min<std::int64_t>(begin + tile_width, width);
    add_tile(plan, columns, {static_cast<int>(begin), static_cast<int>(end)}, lanes);
  }
  const std::int64_t height = plan.tiles.size() == 1 ? kBandElements / plan.line_pitch : 1;
  plan.band_height = static_cast<int>(std::clamp<std::int64_t>(height, 1, rows.targets()));
  plan.capacity = plan.band_height * plan.line_pitch + std::int64_t{2} * lanes;

  // Long rows are streams of their own. Short ones are one, of which a group is being read already.
  const std::int64_t row_bytes = element_size * plan.source_width * channels;
  const int group = std::min(plan.rows[plan.rows.size() / 2].count, kGroupRows);
  plan.ahead = row_bytes >= 4096 ? 1024 : std::max<std::int64_t>(4096, group * row_bytes);

  if (work.folding == Folding::maxima) return plan;
  if (work.kernels.lane_size == sizeof(float)) {
    list_divisors<float>(plan, work);
  } else {
    list_divisors<double>(plan, work);
  }
  return plan;
}

}  // namespace tercet::impl::cpu

// A vector of pixels gathers its terms in a register and is stored once. Every row of taps reaches
// it through the same shuffles, which are worked out once, so fold and wrap differ only in those.
// Rows of pixels that have as many rows of taps go through them together.
#define HWY_TARGET_INCLUDE "backend/cpu/wrap.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <vector>

#include "backend/common/wrap.hpp"
#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/wrap_sums-inl.hpp"
#include "backend/wrap.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

using wrap_sums::kBatch, wrap_sums::Layers, wrap_sums::Rows;

// All that is the same for every row of a strip of columns.
struct Job {
  using AddRows = void (*)(const RowPlan&, const Rows&, const Layers&);

  Job(const View& source, const Tiling& tiling, Range strip, Inner order)
      : inner(order),
        dtype(source.dtype),
        parts(is(dtype, kComplex) ? 2 : 1),
        width(strip.end - strip.begin),
        phases(phases_for(tiling.columns.stride, width, inner)),
        end(source.data<std::byte>() + source.bytes()),
        down(plan_wrap_axis(tiling.rows, row_pitches(tiling, inner), /*has_turns=*/false)),
        plan(plan_wrap_axis(tiling.columns, column_pitches(tiling, inner), /*has_turns=*/false),
             strip, phases, parts, lane_bytes(), kLanes<std::uint8_t> / lane_bytes()) {
    visit_summand<kReal>(part_of(dtype), [&]<class T>() {
      add_batch = wrap_sums::add_rows<T, kBatch>;
      add_single = wrap_sums::add_rows<T, 1>;
    });
  }

  // At a long stride, fold would use little of each load. Pixels a stride apart use all of it.
  static int phases_for(int stride, int pixels, Inner order) {
    const bool is_sorted = order == Inner::windows && stride >= 4 && pixels / stride >= 8;
    return is_sorted ? stride : 1;
  }

  int lane_bytes() const { return greatest(size_of(dtype) / parts, 4); }

  Inner inner;
  DType dtype;
  int parts, width, phases;
  const std::byte* end;
  WrapAxis down;
  RowPlan plan;
  AddRows add_batch = nullptr, add_single = nullptr;
};

// Collects rows until there are enough with the same number of layers.
class Batches {
 public:
  Batches(const Job& job, std::int64_t lead)
      : job_(job),
        lead_(lead),
        phase_length_(divide_up(job.width, job.phases)),
        waiting_(job.down.cover.most + 1),
        sorted_(job.phases > 1 ? kBatch * (phase_length_ * job.phases + 16) * size_of(job.dtype)
                               : 0) {}

  void add(const std::byte* terms, std::byte* pixels, int layers) {
    Rows& rows = waiting_[layers];
    rows.terms[rows.count] = terms;
    rows.pixels[rows.count] = pixels;
    if (++rows.count < kBatch) return;
    run(rows, layers);
    rows.count = 0;
  }

  void add_alone(const std::byte* terms, std::byte* pixels, int layers) {
    run({{terms}, {pixels}, 1}, layers);
  }

  void finish() {
    for (int layers = 0; layers < std::ssize(waiting_); ++layers) {
      const Rows& rows = waiting_[layers];
      for (int i = 0; i < rows.count; ++i) add_alone(rows.terms[i], rows.pixels[i], layers);
    }
  }

 private:
  void run(const Rows& rows, int count) {
    const int turns = job_.inner == Inner::windows ? count : least(count, 1);
    const Layers layers{turns, job_.inner == Inner::windows ? 1 : count,
                        job_.down.term_pitch * job_.parts, lead_, job_.end};
    const Job::AddRows add_rows = rows.count == kBatch ? job_.add_batch : job_.add_single;
    if (job_.phases == 1) return add_rows(job_.plan, rows, layers);
    Rows sorted = rows;
    for (int i = 0; i < kBatch; ++i) sorted.pixels[i] = &sorted_[sorted_.size() / kBatch * i];
    add_rows(job_.plan, sorted, layers);
    visit_word(job_.dtype, [&]<class Word>() {
      for (int i = 0; i < rows.count; ++i) {
        interleave(reinterpret_cast<const Word*>(sorted.pixels[i]), phase_length_, job_.phases,
                   reinterpret_cast<Word*>(rows.pixels[i]), job_.width);
      }
    });
  }

  const Job& job_;
  std::int64_t lead_, phase_length_;
  std::vector<Rows> waiting_;
  AlignedVector<std::byte> sorted_;
};

// How far ahead to fetch. A batch reads many short runs at once, which a processor does not
// foresee, so it fetches the next batch's terms if the cache has room for them.
std::int64_t lead_for(const Tiling& tiling, Inner inner, std::int64_t bytes) {
  constexpr std::int64_t kShortLead = 512, kMostBatchBytes = 128 << 10;
  const std::int64_t row_terms = std::int64_t{tiling.columns.count} * tap_count(tiling);
  if (row_terms > kMostBatchBytes / kBatch / bytes) return kShortLead;
  return std::max(kBatch * row_pitches(tiling, inner).window * bytes, kShortLead);
}

void add_strip(const View& source, const View& images, const Tiling& tiling, Range strip,
               Inner inner) {
  constexpr std::int64_t kGroupBytes = 8 << 10;
  const Job job(source, tiling, strip, inner);
  const std::int64_t bytes = size_of(images.dtype), planes = images.shape[0];
  const std::int64_t height = tiling.rows.length, row_bytes = tiling.columns.length * bytes;
  const std::int64_t plane_bytes = source.bytes() / planes;
  const std::int64_t row_reach = job.plan.reach * bytes / job.parts;
  const std::byte* all_terms = source.data<std::byte>();
  auto* all_pixels = images.data<std::byte>() + strip.begin * bytes;

  // A group of tiny planes takes each row together, and fetches the next group.
  const std::int64_t step =
      std::clamp<std::int64_t>(round_up(kGroupBytes / plane_bytes, kBatch), 1, planes);
  const std::int64_t lines = divide_up(planes, step) * height;
  const std::int64_t strips = divide_up(tiling.columns.length, job.width);
  const std::int64_t line_bytes = (source.bytes() + images.bytes()) / strips / lines;
  parallel_for(lines, line_bytes, [&](auto begin, auto end) {
    Batches batches(job, step > 1 ? step * plane_bytes : lead_for(tiling, inner, bytes));
    std::int64_t first = begin / height * step, y = begin % height;
    for (std::int64_t line = begin; line < end; ++line) {
      const WrapTerms terms = wrap_terms(job.down, static_cast<int>(y));
      const std::int64_t last = terms.offset + greatest(terms.count - 1, 0) * job.down.term_pitch;
      const std::int64_t reach = std::max(terms.offset, last) * bytes + row_reach;
      for (std::int64_t plane = first; plane < std::min(first + step, planes); ++plane) {
        const std::byte* from = all_terms + plane * plane_bytes;
        std::byte* to = all_pixels + (plane * height + y) * row_bytes;
        if (reach <= job.end - from) {
          batches.add(from + terms.offset * bytes, to, terms.count);
        } else {
          batches.add_alone(from + terms.offset * bytes, to, terms.count);
        }
      }
      if (++y < height) continue;
      y = 0;
      first += step;
    }
    batches.finish();
  });
}

// Plans and sorted rows grow with the width, so a very wide image is taken in strips.
void add_terms(const View& source, const View& images, const Tiling& tiling, Inner inner) {
  constexpr int kWidestStrip = 1 << 16;
  const int width = tiling.columns.length;
  for (int left = 0; left < width; left += kWidestStrip) {
    add_strip(source, images, tiling, {left, least(left + kWidestStrip, width)}, inner);
  }
}

struct Wrap final : WrapKernels {
  void wrap(Launch& /*launch*/, const View& patches, const View& images,
            const Tiling& tiling) const override {
    add_terms(patches, images, tiling, Inner::taps);
  }

  void fold(Launch& /*launch*/, const View& columns, const View& images,
            const Tiling& tiling) const override {
    add_terms(columns, images, tiling, Inner::windows);
  }
};

}  // namespace

const WrapKernels& wrap_kernels() { return instance<Wrap>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

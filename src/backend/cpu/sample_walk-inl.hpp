// The walk over a grid, which places points a little ahead so that their pixels can be prefetched.
#if defined(TERCET_CPU_SAMPLE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_WALK_INL
#undef TERCET_CPU_SAMPLE_WALK_INL
#else
#define TERCET_CPU_SAMPLE_WALK_INL
#endif

#include <hwy/cache_control.h>
#include <algorithm>
#include <array>

#include "backend/cpu/convert-inl.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cpu/sample_place-inl.hpp"
#include "backend/sample.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// The element of a view with this number, whatever its dtype.
inline void* element_of(const View& view, std::int64_t number) {
  return view.data<std::byte>() + number * size_of(view.dtype);
}

template <class Real>
class Placer {
 public:
  Placer(const View& maps, const Sampling& sampling)
      : maps_(maps), sampling_(sampling), runs_(sampling) {
    visit_taps<Real>(sampling, [&]<class T, int kTaps>() { place_run_ = place_run<T, kTaps>; });
  }

  // Calls body(run, ahead) on these runs of an image. The second is due soon after the first.
  template <class Body>
  HWY_INLINE void visit(std::int64_t image, Range runs, const Frame& frame, const Body& body) {
    int placed = runs.begin;
    for (int run = runs.begin; run < runs.end; ++run) {
      for (; placed < runs.end && placed <= run + kLead; ++placed) place(image, placed, frame);
      body(ring_[run % ring_.size()], ring_[(placed - 1) % ring_.size()]);
    }
  }

 private:
  // The runs by which placing leads sampling, and by which the grid is prefetched.
  static constexpr int kLead = 3, kGridLead = 8;

  HWY_NOINLINE void place(std::int64_t image, int number, const Frame& frame) {
    const auto [begin, end] = runs_[number];
    PlacedRun<Real>& run = ring_[number % ring_.size()];
    run.first = begin;
    run.count = end - begin;

    const auto numbers_from = [&](std::int64_t point) {
      return static_cast<const Real*>(element_of(maps_, image * map_size(sampling_) + 2 * point));
    };
    const Real *numbers = numbers_from(0), *upcoming = numbers;
    if (sampling_.map == kGridMap) {
      numbers = numbers_from(begin);
      upcoming = numbers_from(runs_[std::min(number + kGridLead, runs_.count() - 1)].begin);
    }
    if (maps_.dtype != kDTypeOf<Real>) {
      route_between(maps_.dtype, kDTypeOf<Real>)(numbers, widened_.data(), 2 * run.count);
      numbers = widened_.data();
    }
    place_run_(numbers, upcoming, sampling_, frame, run);
  }

  std::array<PlacedRun<Real>, kLead + 1> ring_;
  std::array<Real, 2 * GridRuns::kLength> widened_;
  const View& maps_;
  const Sampling& sampling_;
  GridRuns runs_;
  decltype(&place_run<Real, 1>) place_run_ = nullptr;
};

// Some channels of one image, and their samples.
struct Stack {
  const Sampling& sampling;
  std::int64_t image;
  int channels;
  Frame frame;
  const void* pixels;
  void* samples;
  const void* zeros = nullptr;  // A pixel of them, for kernels that need it.
  bool is_streamed = false, may_gather = false;
};

template <class Real>
using RunKernel = void (*)(const Stack& stack, const PlacedRun<Real>& run,
                           const PlacedRun<Real>& ahead);

// Calls body(stack, its runs) for a range of the runs of all stacks.
template <class Body>
void for_each_share(std::int64_t begin, std::int64_t end, std::int64_t runs, const Body& body) {
  for (std::int64_t stack = begin / runs; stack * runs < end; ++stack) {
    body(stack, Range{static_cast<int>(std::max<std::int64_t>(begin - stack * runs, 0)),
                      static_cast<int>(std::min(end - stack * runs, runs))});
  }
}

// Shares the runs of stack_at(0), stack_at(1), ... among the threads.
template <class Real, class StackAt>
void sample_stacks(std::int64_t stacks, const StackAt& stack_at, RunKernel<Real> kernel,
                   const View& maps, const View& samples, const Sampling& sampling) {
  const std::int64_t runs = GridRuns(sampling).count();
  const std::int64_t cost = samples.size() * sampling.taps * sampling.taps * 2 + samples.bytes();
  parallel_for(stacks * runs, cost / (stacks * runs), [&](std::int64_t begin, std::int64_t end) {
    Placer<Real> placer(maps, sampling);
    for_each_share(begin, end, runs, [&](std::int64_t number, Range share) {
      const Stack stack = stack_at(number);
      placer.visit(stack.image, share, stack.frame,
                   [&](const auto& run, const auto& ahead) { kernel(stack, run, ahead); });
    });
    hwy::FlushStream();
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

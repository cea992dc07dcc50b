// The passes in which a GPU finds the gradients of sampling; see backend/portable/sample_plan.h.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/portable/sample_plan.h"
#include "backend/sample_backward.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// What every pass is given. Chains and tallies have no memory where they are not needed.
struct BackwardWork : SampleGradients {
  Sampling sampling;
  ChainPlan plan;
  View chains{};   // int32
  View tallies{};  // uint32
};

// From the sparsest sample of the points to all of them.
template <class Passes>
void link_chains(std::int64_t batch, const BackwardWork& work, const Passes& passes) {
  int step = 1;
  while (needs_scouts(plan_links(batch, work.sampling, step).points)) step *= kScoutStep;
  for (; step > 0; step /= kScoutStep)
    passes.link_points(work, plan_links(batch, work.sampling, step));
}

// `passes` launches the kernels. Those that take a number get that many groups of kTileThreads.
template <class Passes>
void run_backward(Launch& launch, const SampleGradients& views, const Sampling& sampling,
                  const Passes& passes) {
  const std::int64_t batch = views.grad.shape[0];
  BackwardWork work{views, sampling, plan_chains(batch, sampling)};
  if (views.grad_grid.memory != nullptr)
    passes.derive_points(work, plan_points(batch, 1, sampling));
  if (views.grad_images.memory == nullptr) return;

  work.chains = launch.scratch({chains_before(batch, work.plan, sampling)}, DType::int32);
  launch.queue().fill_zero(work.chains);
  link_chains(batch, work, passes);
  const auto real_bytes = static_cast<int>(size_of(views.maps.dtype));
  const PixelPlan pixels = plan_pixels(batch, sampling, real_bytes);
  passes.gather_pixels(pixels.count, work, pixels, /*is_repeat=*/false);
  if (work.plan.capacity == 0) return;

  // Only the device knows whether a cell is crowded. If none is, the rest return at once, so they
  // get no more groups than fill a large device.
  constexpr std::int64_t kMostGroups = 1024;
  const auto groups = [&](std::int64_t threads) {
    return std::min(divide_up(threads, kTileThreads), kMostGroups);
  };
  const std::int64_t words = 1 + real_bytes / 2;
  work.tallies = launch.scratch(
      {batch, work.plan.capacity, words, sampling.channels, sampling.taps, sampling.taps},
      DType::uint32);
  passes.number_cells(groups(std::max(work.plan.cells, work.tallies.size())), work);
  passes.tally_runs(groups(work.plan.run_threads), work, /*is_adding=*/false);
  passes.tally_runs(groups(work.plan.run_threads), work, /*is_adding=*/true);
  passes.gather_pixels(std::min(pixels.count, kMostGroups), work, pixels, /*is_repeat=*/true);
}

}  // namespace tercet::impl

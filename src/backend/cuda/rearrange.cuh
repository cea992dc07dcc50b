#pragma once

#include "backend/common/rearrange.hpp"

namespace tercet::impl::cuda {

// For a plan that was made for groups of kThreads.
void rearrange(Launch& launch, const View& source, const View& target, const RearrangePlan& plan);

}  // namespace tercet::impl::cuda

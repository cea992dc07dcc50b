#include "backend/reduce.hpp"
#include "backend/opencl/fold.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

extern const char* const kReduceSource;

namespace {

Program reduce_program(const Fold& fold, DType element) {
  const int lanes = fold_lanes(size_of(element));
  const std::int64_t words = lanes * size_of(element) / 4;
  return {kReduceSource,
          define_fold(fold, element) + define("LANES", lanes) +
              define("PACK_BITS", "uint" + (words > 1 ? std::to_string(words) : ""))};
}

int largest_group(const Launch& launch) { return group_size(launch, {kReduceSource}); }

struct Reduce final : ReduceKernels {
  std::int64_t chunk_for(Launch& launch, const View& x, const Fold& fold) const override {
    return reduction_chunk(x, fold, largest_group(launch));
  }

  void fold_chunks(Launch& launch, const View& x, const std::optional<View>& centers,
                   const View& results, const Fold& fold, std::int64_t chunk) const override {
    const Program program = reduce_program(fold, x.dtype);
    const FoldRule rule = fold_rule(fold, x.dtype, results.dtype);
    const FoldPlan plan = plan_reduction(x, fold, chunk, largest_group(launch));
    const View center_view = centers.value_or(View{});
    if (has_short_runs(plan, fold)) {
      run(launch, program, "fold_short_runs", Items{results.size()}, x, center_view, results, rule,
          plan, results.size());
    } else {
      const std::int64_t groups = fold_group_count(plan);
      run(launch, program, "fold_tiles", Groups{groups}, x, center_view, results, rule, plan,
          groups);
    }
  }
};

}  // namespace

const ReduceKernels& reduce_kernels() { return instance<Reduce>(); }

}  // namespace tercet::impl::opencl

#include "backend/match.hpp"

#include <CL/cl_ext.h>

#include "backend/common/match.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kMatchSource;

namespace {

// NVIDIA's compiler takes inline PTX, which is the only way to the dot product of four bytes.
bool has_dp4a(cl_device_id device) {
  const std::string extensions = text_info(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  if (extensions.find("cl_nv_compiler_options") == std::string::npos) return false;
  const auto major = device_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  const auto minor = device_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  return 10 * major + minor >= 61;
}

// The kernels that read no descriptors run from the program for bytes, whatever the dtype.
Program program_for(const Launch& launch, bool is_float = false) {
  std::string defines = define("Element", is_float ? "float" : "uchar");
  if (has_dp4a(queue_of(launch).context().device())) defines += define("HAS_DP4A", 1);
  return {kMatchSource, defines, kMatchGroup};
}

struct Match final : MatchKernels {
  void find_nearest(Launch& launch, const View& queries, const View& candidates,
                    const View& nearest) const override {
    const bool is_float = queries.dtype == DType::float32;
    const Program program = program_for(launch, is_float);
    const MatchPlan plan =
        plan_match(queries, candidates, kMatchTile * group_size(launch, program) / kMatchGroup);
    const View norms = launch.scratch({is_float ? 1 : plan.candidates}, DType::int32);
    if (!is_float) {
      run(launch, program, "find_norms", Items{plan.candidates}, candidates, plan.candidates,
          plan.chunks, norms);
    }
    const auto search = [&](const View& found) {
      run(launch, program, "search_tiles", Groups{plan.tiles * plan.parts}, queries, candidates,
          norms, plan, found);
    };
    const auto merge = [&](const View& found, int parts, const View& merged, int count) {
      run(launch, program_for(launch), "merge_parts", Items{count}, found, parts, plan.queries,
          merged, count);
    };
    search_in_parts(launch, plan, nearest, search, merge);
  }

  void choose(Launch& launch, const View& nearest, const View& reverse,
              const MatchCriteria& criteria, const View& is_chosen) const override {
    run(launch, program_for(launch), "choose_queries", Items{is_chosen.size()}, nearest, reverse,
        criteria, is_chosen, is_chosen.size());
  }

  void collect(Launch& launch, const View& nearest, const View& chosen,
               const MatchCriteria& criteria, const View& pairs,
               const View& distance) const override {
    run(launch, program_for(launch), "collect_matches", Items{chosen.size()}, nearest, chosen,
        criteria, pairs, distance, chosen.size());
  }
};

}  // namespace

const MatchKernels& match_kernels() { return instance<Match>(); }

}  // namespace tercet::impl::opencl

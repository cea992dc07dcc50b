#include "backend/common/scan.hpp"
#include "backend/opencl/fold.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/vendor.hpp"

namespace tercet::impl::opencl {

extern const char* const kScanSource;
extern const char* const kScanChainSource;

namespace {

constexpr Fold kIntegerSum{.state = DType::uint64};

Program scan_program(const Fold& fold, DType element) {
  return {kScanSource,
          define_fold(fold, element) + define("ROWS", scan_rows_per_thread(size_of(fold.state)))};
}

FoldPlan plan_for(const Launch& launch, const View& x, const Fold& fold) {
  return plan_scan(x, fold.state, group_size(launch, {kScanSource}));
}

struct Scan final : ScanKernels {
  std::int64_t chunk_for(Launch& launch, const View& x, const Fold& fold) const override {
    return plan_for(launch, x, fold).chunk;
  }

  void scan_chunks(Launch& launch, const View& x, const std::optional<View>& carries,
                   const View& results, const Fold& fold) const override {
    const FoldPlan plan = plan_for(launch, x, fold);
    const auto lead = static_cast<int>(results.shape[1] - x.shape[1]);
    const std::int64_t groups = fold_group_count(plan);
    run(launch, scan_program(fold, x.dtype), "scan_tiles", Groups{groups}, x,
        carries.value_or(View{}), results, fold_rule(fold, x.dtype, results.dtype), plan, lead,
        groups);
  }

  bool sum_in_one_pass(Launch& launch, const View& x, const View& results) const override {
    // OpenCL does not promise that a group which has started goes on while another waits for it,
    // nor that it sees another's stores.
    cl_device_id device = queue_of(launch).context().device();
    if (!is_processor(device) && !is_nvidia(device)) return false;
    const char* real = x.dtype == DType::float32 ? "float" : "double";
    const Program program{kScanChainSource, define("ADDEND", is(x.dtype, kReal) ? real : "ulong") +
                                                tuning_for(device, 48)};
    const Chain chain(launch, x, results, group_size(launch, program));
    run(launch, program, "sum_tiles", Groups{chain.tiles}, x, results, chain.board, chain.plan,
        chain.tiles);
    return true;
  }

  void list_true(Launch& launch, const View& mask, const View& counts, const FlatAxis& axis,
                 const View& coordinates) const override {
    run(launch, scan_program(kIntegerSum, mask.dtype), "list_true", Groups{counts.size()}, mask,
        counts, coordinates, fold_rule(kIntegerSum, mask.dtype, counts.dtype), axis, mask.size(),
        counts.size());
  }
};

}  // namespace

const ScanKernels& scan_kernels() { return instance<Scan>(); }

}  // namespace tercet::impl::opencl

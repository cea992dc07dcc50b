#include "backend/scan.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kScanSource;

// NOLINTNEXTLINE(misc-no-recursion): each level is at least 256 times shorter than the last.
void accumulate(Launch& launch, const View& values) {
  constexpr int kValuesPerItem = 8;
  const Program program{kScanSource, define("VALUES_PER_ITEM", kValuesPerItem)};
  const int chunk = group_size(launch, program) * kValuesPerItem;
  const std::int64_t chunks = divide_up(values.size(), chunk);

  // The first chunk needs no total, and the last one's serves nobody.
  View totals{};
  if (chunks > 1) {
    totals = launch.scratch({chunks - 1}, DType::int32);
    run(launch, program, "total_chunks", Groups{chunks - 1}, values, totals, chunks - 1);
    accumulate(launch, totals);
  }
  run(launch, program, "accumulate_chunks", Groups{chunks}, values, totals, values.size());
}

const ScanKernels& scan_kernels() { return instance<ScanKernels>(); }

}  // namespace tercet::impl::opencl

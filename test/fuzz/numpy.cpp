// .npy and .npz files.
#include "checksums.hpp"
#include "harness.hpp"

using namespace tercet;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::expect_read_or_refused(fuzz::with_checksums_mended({data, size}), [](const auto& path) {
    for (const auto& [name, array] : load_all(path)) fuzz::bytes_of(array);
  });
  return 0;
}

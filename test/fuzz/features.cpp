// Feature files.
#include "checksums.hpp"
#include "harness.hpp"

using namespace tercet;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::expect_read_or_refused(fuzz::with_checksums_mended({data, size}), [](const auto& path) {
    const Features features = load_features(path);
    for (const Array& field : {features.scale, features.angle, features.response}) {
      fuzz::require(fuzz::bytes_of(field).size() * 2 == fuzz::bytes_of(features.xy).size(),
                    "the fields differ in length");
    }
  });
  return 0;
}

// From a photo's file to its features, as the command line asks.
#pragma once

#include <cstdint>
#include <string>

#include "tercet/image.hpp"
#include "tercet/sift.hpp"

namespace tercet::cli {

// Holds no Device, whose default may be a bad TERCET_DEVICE that --device is there to replace.
struct FindOptions {
  SiftOptions sift;
  std::string mask;  // A file; empty for none.
  bool apply_orientation = true;
  std::int64_t max_pixels = std::int64_t{1} << 30;
};

class Finder {
 public:
  // Throws a UsageError for options that the library refuses.
  Finder(const FindOptions& options, Device device);

  // For [3, H, W] on the CPU.
  const ReadImageOptions& reading() const { return reading_; }

  Features find(const Array& photo) const;

  // One line on all but the photo that decides the features.
  const std::string& recipe() const { return recipe_; }

 private:
  SiftOptions sift_;
  ReadImageOptions reading_;
  Device device_;
  std::string recipe_;
};

}  // namespace tercet::cli

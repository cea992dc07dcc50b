// Between an array and the bytes of a .npy file, wherever those are kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "io/byte_source.hpp"

namespace tercet::impl {

// Reads no further than the array's last element.
Array read_npy(ByteSource& source, Device& device);

// Brings the array to the host a piece at a time, so that no whole copy of it is ever made.
class NpyBytes final : public ByteSource {
 public:
  explicit NpyBytes(Array array);

  std::int64_t size() const override { return size_; }
  std::size_t read_some(std::span<std::byte> buffer) override;

 private:
  void fetch_piece();

  Array array_;
  std::int64_t size_;
  std::int64_t fetched_elements_ = 0;
  std::vector<std::byte> piece_;  // At first the header.
  std::span<const std::byte> unread_;
};

}  // namespace tercet::impl

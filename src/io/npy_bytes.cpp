#include "io/npy_bytes.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/call.hpp"
#include "core/fail.hpp"
#include "core/registry.hpp"
#include "io/npy_header.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

constexpr std::int64_t kPieceBytes = 4 << 20;

// Returns how much was read, which is less than asked only at the end.
std::size_t fill(ByteSource& source, std::span<std::byte> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::size_t count = source.read_some(buffer.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

// The header, or as much of it as there is.
std::string read_header(ByteSource& source) {
  std::string bytes;
  const auto extend_to = [&](std::int64_t size) {
    const std::size_t start = bytes.size();
    bytes.resize(size);
    bytes.resize(start + fill(source, std::as_writable_bytes(std::span(bytes)).subspan(start)));
  };
  extend_to(kNpyPrefixSize);
  extend_to(npy_header_size(bytes));
  return bytes;
}

// Gives elements the form that kernels rely on: the host's byte order, and bools of 0 or 1.
void normalise(std::span<std::byte> bytes, const NpyHeader& header) {
  if (header.dtype == DType::bool_) {
    for (std::byte& byte : bytes) byte = std::min(byte, std::byte{1});
  } else if (header.byte_order != std::endian::native) {
    visit_word(part_of(header.dtype), [&]<class Word>() {
      for (auto word = bytes.begin(); word != bytes.end(); word += sizeof(Word)) {
        std::reverse(word, word + sizeof(Word));
      }
    });
  }
}

Layout layout_of(const NpyHeader& header) {
  if (!header.is_fortran_order) return Layout::row_major(header.shape);
  Dims axes, shape;
  for (int axis = header.shape.rank() - 1; axis >= 0; --axis) {
    axes.push_back(axis);
    shape.push_back(header.shape[axis]);
  }
  return Layout::row_major(shape).permuted(axes);
}

// A view of up to `limit` elements that follow one another in row-major order. `first` is 0, or
// where the previous piece ended.
Layout piece_of(Layout layout, std::int64_t first, std::int64_t limit) {
  std::int64_t inner = layout.shape.product();
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    inner /= layout.shape[axis];
    const std::int64_t start = first / inner;
    if (inner <= limit) return layout.sliced(axis, start, start + limit / inner, 1);
    layout = layout.sliced(axis, start, start + 1, 1);
    first %= inner;
  }
  return layout;
}

}  // namespace

Array read_npy(ByteSource& source, Device& device) {
  const std::string header_bytes = read_header(source);
  const NpyHeader header = parse_npy_header(header_bytes);
  const std::int64_t needed = header.shape.product() * size_of(header.dtype);
  const auto check_holds = [&](std::int64_t held) {
    if (held >= needed) return;
    fail(Fault::value, "it is cut off: a {} array of {} takes {} bytes, but {} follow the header",
         header.shape, header.dtype, needed, held);
  };
  check_holds(std::max<std::int64_t>(source.size() - std::ssize(header_bytes), 0));
  device.check_supports(header.dtype);
  if (needed == 0) return {header.shape, header.dtype, device};

  const Array stored(header.shape, header.dtype, host_device());
  const std::span bytes(Call(host_device()).write(stored).data<std::byte>(), needed);
  check_holds(fill(source, bytes));
  normalise(bytes, header);
  return to_device(contiguous(stored.with_layout(layout_of(header))), device);
}

NpyBytes::NpyBytes(Array array) : array_(std::move(array)) {
  const std::string header = make_npy_header(array_.dtype(), array_.shape());
  const std::span bytes = std::as_bytes(std::span(header));
  piece_.assign(bytes.begin(), bytes.end());
  unread_ = piece_;
  size_ = std::ssize(header) + array_.bytes();
}

std::size_t NpyBytes::read_some(std::span<std::byte> buffer) {
  if (unread_.empty()) fetch_piece();
  const std::size_t count = std::min(buffer.size(), unread_.size());
  std::ranges::copy(unread_.first(count), buffer.begin());
  unread_ = unread_.subspan(count);
  return count;
}

void NpyBytes::fetch_piece() {
  if (fetched_elements_ == array_.size()) {
    piece_ = std::vector<std::byte>();  // An archive keeps all its sources until it is done.
  } else {
    const Array piece = array_.with_layout(
        piece_of(array_.layout(), fetched_elements_, kPieceBytes / size_of(array_.dtype())));
    piece_.resize(piece.bytes());
    to_host(piece, piece_);
    fetched_elements_ += piece.size();
  }
  unread_ = piece_;
}

}  // namespace tercet::impl

#include "io/orientation.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

namespace tercet::impl {
namespace {

// For the tag's values 1 to 8.
constexpr std::array<Orientation, 8> kOrientations{{
    {},
    {.flip_x = true},
    {.flip_x = true, .flip_y = true},
    {.flip_y = true},
    {.transpose = true},
    {.transpose = true, .flip_x = true},
    {.transpose = true, .flip_x = true, .flip_y = true},
    {.transpose = true, .flip_y = true},
}};

// libexif leaves out whatever it has no memory for, so its allocator takes note.
thread_local bool has_lacked_memory = false;

void* noted(void* memory, ExifLong size) {
  has_lacked_memory |= memory == nullptr && size > 0;
  return memory;
}

using OwnedExif = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;

OwnedExif parse_exif(std::span<const std::uint8_t> bytes) {
  has_lacked_memory = false;
  const std::unique_ptr<ExifMem, decltype(&exif_mem_unref)> allocator(
      exif_mem_new([](ExifLong size) { return noted(std::calloc(size, 1), size); },
                   [](void* old, ExifLong size) { return noted(std::realloc(old, size), size); },
                   std::free),
      exif_mem_unref);
  OwnedExif data(has_lacked_memory ? nullptr : exif_data_new_mem(allocator.get()), exif_data_unref);
  if (data != nullptr) exif_data_load_data(data.get(), bytes.data(), bytes.size());
  if (has_lacked_memory) throw std::bad_alloc();
  return data;
}

}  // namespace

Orientation orientation_of_tag(std::size_t value) {
  return value >= 1 && value <= kOrientations.size() ? kOrientations[value - 1] : Orientation();
}

Orientation exif_orientation(std::span<const std::uint8_t> exif) {
  // libexif wants the label that the data has in a JPEG file.
  constexpr std::array<std::uint8_t, 6> kLabel{'E', 'x', 'i', 'f', 0, 0};
  std::vector<std::uint8_t> labelled(kLabel.size() + exif.size());
  std::ranges::copy(exif, std::ranges::copy(kLabel, labelled.begin()).out);

  const OwnedExif data = parse_exif(labelled);

  // The other directories describe the thumbnail and the camera.
  const ExifEntry* tag = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (tag == nullptr || tag->format != EXIF_FORMAT_SHORT || tag->size < sizeof(ExifShort))
    return {};
  return orientation_of_tag(exif_get_short(tag->data, exif_data_get_byte_order(data.get())));
}

Array upright(const Array& planes, Orientation orientation) {
  Layout layout = planes.layout();
  if (orientation.transpose) layout = layout.permuted({0, 2, 1});
  if (orientation.flip_x) layout = layout.sliced(2, {}, {}, -1);
  if (orientation.flip_y) layout = layout.sliced(1, {}, {}, -1);
  return planes.with_layout(layout);
}

}  // namespace tercet::impl

#include "io/image.hpp"

#include <array>
#include <string>
#include <string_view>

#include "core/fail.hpp"
#include "io/file.hpp"
#include "io/image_format.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

constexpr std::array kFormats{&kJpegFormat, &kPngFormat, &kTiffFormat, &kPnmFormat};

void add_to_list(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

const ImageFormat& format_by_content(std::FILE* file) {
  const std::string head = peek(file, ImageFormat::kHeadSize);
  if (head.empty()) fail(Fault::value, "the file is empty");
  std::string known;
  for (const ImageFormat* format : kFormats) {
    if (format->recognises(head)) return *format;
    add_to_list(known, format->name);
  }
  fail(Fault::value, "it is not an image of a known format ({})", known);
}

const ImageFormat& format_by_extension(const std::filesystem::path& path) {
  std::string wanted = path.extension();
  // Not std::tolower, which follows the program's locale.
  for (char& letter : wanted) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  std::string known;
  for (const ImageFormat* format : kFormats) {
    for (const std::string_view extension : format->extensions) {
      if (extension == wanted) return *format;
      add_to_list(known, extension);
    }
  }
  fail(Fault::value, "its extension names no format; use one of {}", known);
}

Raster raster_of(const Array& image) {
  if (image.dtype() != DType::uint8 && image.dtype() != DType::uint16) {
    fail(Fault::type, "image must be uint8 or uint16, not {}; scale it and convert it with astype",
         image.dtype());
  }
  const Dims& shape = image.shape();
  const std::int64_t channels = image.rank() == 3 ? shape[0] : 1;
  if (image.rank() < 2 || image.rank() > 3 || channels > 4 || image.is_empty()) {
    fail(Fault::value,
         "image must be [H, W], or [C, H, W] with 1 to 4 channels, and not empty, but its shape "
         "is {}",
         shape);
  }
  return Raster(reshape(image, {channels, shape[-2], shape[-1]}));
}

}  // namespace

Array read_image(const std::filesystem::path& path, Device& device,
                 const ReadImageOptions& options) {
  if (options.max_pixels < 1) {
    fail(Fault::value, "max_pixels must be positive, not {}", options.max_pixels);
  }
  return naming_file("read", path, [&] {
    const File file = open_for_reading(path);
    const auto [raster, orientation] =
        format_by_content(file.get()).decode(file.get(), options.max_pixels);
    const Array planes = planes_in_mode(raster, options.mode);
    return to_device(contiguous(options.apply_orientation ? upright(planes, orientation) : planes),
                     device);
  });
}

void write_image(const std::filesystem::path& path, const Array& image) {
  naming_file("write", path, [&] {
    const ImageFormat& format = format_by_extension(path);
    const Raster raster = raster_of(image);
    PendingFile file(path);
    format.encode(raster, file.stream());
    file.commit();
  });
}

}  // namespace tercet::impl

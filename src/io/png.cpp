// PNG, through libpng.
#include <png.h>

#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>
#include <type_traits>

#include "io/error_trap.hpp"
#include "io/file.hpp"
#include "io/image_format.hpp"

namespace tercet::impl {
namespace {

using namespace std::string_view_literals;

constexpr std::array kExtensions{".png"sv};

// By the number of channels, from 1.
constexpr std::array kColorTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGB_ALPHA};

// PNG keeps the high byte of a sample first.
constexpr bool kSwapsBytes = std::endian::native == std::endian::little;

ErrorTrap& trap_of(png_struct* png) { return *static_cast<ErrorTrap*>(png_get_error_ptr(png)); }
std::FILE* file_of(png_struct* png) { return static_cast<std::FILE*>(png_get_io_ptr(png)); }

// Takes note of a failure, for which libpng would blame the data, or drop the EXIF chunk.
void* allocate(png_struct* png, png_alloc_size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) *static_cast<bool*>(png_get_mem_ptr(png)) = true;
  return memory;
}

void check_memory(png_struct* png) {
  const auto* has_lacked_memory = static_cast<const bool*>(png_get_mem_ptr(png));
  if (has_lacked_memory != nullptr && *has_lacked_memory) trap_of(png).spring_out_of_memory();
}

[[noreturn]] void on_error(png_struct* png, const char* message) {
  check_memory(png);
  trap_of(png).spring(Fault::value, "invalid PNG data ({})", message);
}

// libpng warns only of what it can do without.
void on_warning(png_struct* png, const char* /*message*/) { check_memory(png); }

void read_from_file(png_struct* png, png_byte* bytes, std::size_t count) {
  if (std::fread(bytes, 1, count, file_of(png)) == count) return;
  if (std::feof(file_of(png)) != 0) trap_of(png).spring_cut_off();
  trap_of(png).spring_errno();
}

void write_to_file(png_struct* png, png_byte* bytes, std::size_t count) {
  if (std::fwrite(bytes, 1, count, file_of(png)) != count) trap_of(png).spring_errno();
}

enum class Direction : std::uint8_t { read, write };

// A libpng reader or writer whose errors are exceptions.
class Codec {
 public:
  explicit Codec(Direction direction)
      : direction_(direction),
        png_((direction == Direction::read ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, nullptr, nullptr, on_warning)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      destroy();
      throw std::bad_alloc();
    }
    png_set_error_fn(png_, &trap_, on_error, on_warning);
    png_set_mem_fn(png_, &has_lacked_memory_, allocate, nullptr);
    // The limit on size is the caller's to choose.
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { destroy(); }

  png_info* info() const { return info_; }

  template <class Result, class Png, class... Parameters>
  Result call(Result (*function)(Png*, Parameters...),
              std::type_identity_t<Parameters>... arguments) {
    return trap_.call(function, png_, arguments...);
  }

 private:
  void destroy() {
    if (direction_ == Direction::read) {
      png_destroy_read_struct(&png_, &info_, nullptr);
    } else {
      png_destroy_write_struct(&png_, &info_);
    }
  }

  Direction direction_;
  png_struct* png_;
  png_info* info_;
  ErrorTrap trap_;
  bool has_lacked_memory_ = false;
};

// Text and color profiles go unused, and unpacking them could take gigabytes.
void skip_metadata_but_exif(Codec& codec) {
  constexpr int kAllOptionalChunks = -1;
  constexpr std::array<png_byte, 5> kExifChunk{"eXIf"};
  codec.call(png_set_keep_unknown_chunks, PNG_HANDLE_CHUNK_NEVER, nullptr, kAllOptionalChunks);
  codec.call(png_set_keep_unknown_chunks, PNG_HANDLE_CHUNK_AS_DEFAULT, kExifChunk.data(), 1);
}

Orientation orientation_of(Codec& codec) {
  png_uint_32 size = 0;
  png_byte* exif = nullptr;
  if (codec.call(png_get_eXIf_1, codec.info(), &size, &exif) == 0) return {};
  return exif_orientation({exif, size});
}

bool recognises(std::string_view head) { return head.starts_with("\x89PNG"); }

DecodedImage decode(std::FILE* file, std::int64_t max_pixels) {
  Codec codec(Direction::read);
  codec.call(png_set_read_fn, file, read_from_file);
  skip_metadata_but_exif(codec);
  codec.call(png_read_info, codec.info());
  const std::int64_t height = codec.call(png_get_image_height, codec.info());
  const std::int64_t width = codec.call(png_get_image_width, codec.info());
  check_pixel_count(height, width, max_pixels);
  // libpng clears buffers for whole rows before it reads a pixel, and a row may take gigabytes.
  const std::uint64_t most_bytes = length_of(file) * kGreatestDeflateRatio;
  if (codec.call(png_get_rowbytes, codec.info()) > most_bytes) fail_cut_off();

  // A palette becomes RGB, 1 to 4 bits become 8, and a transparent color becomes alpha.
  codec.call(png_set_expand);
  if (kSwapsBytes) codec.call(png_set_swap);
  const int passes = codec.call(png_set_interlace_handling);
  codec.call(png_read_update_info, codec.info());

  const Raster raster(
      height, width, codec.call(png_get_channels, codec.info()),
      codec.call(png_get_bit_depth, codec.info()) == 16 ? DType::uint16 : DType::uint8);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::int64_t y = 0; y < height; ++y) codec.call(png_read_row, raster.row(y), nullptr);
  }
  // EXIF data may follow the pixels.
  codec.call(png_read_end, codec.info());
  return {.raster = raster, .orientation = orientation_of(codec)};
}

void encode(const Raster& raster, std::FILE* file) {
  if (raster.height() > PNG_UINT_31_MAX || raster.width() > PNG_UINT_31_MAX) {
    fail(Fault::value, "PNG holds at most {} pixels on a side, not {}x{}", PNG_UINT_31_MAX,
         raster.height(), raster.width());
  }
  Codec codec(Direction::write);
  codec.call(png_set_write_fn, file, write_to_file, nullptr);
  codec.call(png_set_IHDR, codec.info(), raster.width(), raster.height(),
             raster.dtype() == DType::uint16 ? 16 : 8, kColorTypes[raster.channels() - 1],
             PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  codec.call(png_write_info, codec.info());
  if (kSwapsBytes) codec.call(png_set_swap);
  for (std::int64_t y = 0; y < raster.height(); ++y) codec.call(png_write_row, raster.row(y));
  codec.call(png_write_end, nullptr);
}

}  // namespace

constinit const ImageFormat kPngFormat{.name = "PNG",
                                       .extensions = kExtensions,
                                       .recognises = recognises,
                                       .decode = decode,
                                       .encode = encode};

}  // namespace tercet::impl

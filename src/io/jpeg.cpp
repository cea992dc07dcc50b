// JPEG, through libjpeg.
#include <array>
#include <cstdio>
#include <span>
#include <string_view>
#include <type_traits>

// These need <cstdio> before them, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/channels.hpp"
#include "io/error_trap.hpp"
#include "io/image_format.hpp"

namespace tercet::impl {
namespace {

using namespace std::string_view_literals;

constexpr std::array kExtensions{".jpg"sv, ".jpeg"sv};
constexpr int kQuality = 95;
constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr unsigned kLongestMarker = 0xffff;

// Encoders write about ten. Each is a pass over the whole image yet may take only a few bytes, so
// without a limit a small file could take hours.
constexpr int kMaxScans = 500;

ErrorTrap& trap_of(j_common_ptr codec) { return *static_cast<ErrorTrap*>(codec->client_data); }

[[noreturn]] void on_error(j_common_ptr codec) {
  ErrorTrap& trap = trap_of(codec);
  switch (codec->err->msg_code) {
    case JWRN_JPEG_EOF: trap.spring_cut_off();
    case JERR_FILE_WRITE: trap.spring_errno();
    case JERR_OUT_OF_MEMORY: trap.spring_out_of_memory();
    default:
      std::array<char, JMSG_LENGTH_MAX> message{};
      codec->err->format_message(codec, message.data());
      trap.spring(Fault::value, "invalid or unsupported JPEG data ({})", message.data());
  }
}

// libjpeg only warns of lost data, and makes up the pixels. So a warning is an error, unless it is
// of an oddity that sound files from cameras and editors are known to have.
void on_message(j_common_ptr codec, int level) {
  if (level >= 0) return;  // Tracing.
  switch (codec->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_EXTRANEOUS_DATA:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL: return;
    default: on_error(codec);
  }
}

void limit_scans(j_common_ptr codec) {
  if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > kMaxScans) {
    trap_of(codec).spring(Fault::value, "it has more than {} progressive scans", kMaxScans);
  }
}

// A libjpeg compressor or decompressor whose errors are exceptions.
template <class State>
class Codec : public State {
 public:
  explicit Codec(void (*create)(State*, int, std::size_t)) : State() {
    this->err = jpeg_std_error(&handlers_);
    this->client_data = &trap_;
    handlers_.error_exit = on_error;
    handlers_.emit_message = on_message;
    call(create, JPEG_LIB_VERSION, sizeof(State));
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  template <class Result, class... Parameters>
  Result call(Result (*function)(State*, Parameters...),
              std::type_identity_t<Parameters>... arguments) {
    return trap_.call(function, this, arguments...);
  }

 private:
  jpeg_error_mgr handlers_{};
  ErrorTrap trap_;
};

Orientation orientation_of(const jpeg_decompress_struct& codec) {
  // XMP data has the same marker under another label.
  constexpr std::string_view kLabel = "Exif\0\0"sv;
  for (const auto* marker = codec.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view text(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (text.starts_with(kLabel)) {
      return exif_orientation(std::span(marker->data, marker->data_length).subspan(kLabel.size()));
    }
  }
  return {};
}

bool recognises(std::string_view head) { return head.starts_with("\xff\xd8\xff"); }

DecodedImage decode(std::FILE* file, std::int64_t max_pixels) {
  jpeg_progress_mgr progress{};
  progress.progress_monitor = limit_scans;
  Codec codec(jpeg_CreateDecompress);
  codec.progress = &progress;
  codec.call(jpeg_stdio_src, file);
  codec.call(jpeg_save_markers, kExifMarker, kLongestMarker);
  codec.call(jpeg_read_header, TRUE);
  check_pixel_count(codec.image_height, codec.image_width, max_pixels);
  // Every color space that libjpeg knows comes out as gray, RGB or CMYK.
  if (codec.out_color_space == JCS_UNKNOWN) {
    fail(Fault::value, "its {} color components are not gray, RGB or CMYK", codec.num_components);
  }
  const Orientation orientation = orientation_of(codec);

  codec.call(jpeg_start_decompress);
  Raster raster(codec.output_height, codec.output_width, codec.output_components, DType::uint8);
  while (codec.output_scanline < codec.output_height) {
    JSAMPROW row = raster.row(codec.output_scanline);
    codec.call(jpeg_read_scanlines, &row, 1);
  }
  // Adobe's programs store ink inverted, and sign their files with a marker.
  if (codec.out_color_space == JCS_CMYK) raster = cmyk_to_rgb(raster, codec.saw_Adobe_marker != 0);
  codec.call(jpeg_finish_decompress);
  return {.raster = raster, .orientation = orientation};
}

void check_storable(const Raster& raster) {
  if (raster.dtype() != DType::uint8) {
    fail(Fault::type, "JPEG holds uint8, not {}; use PNG", raster.dtype());
  }
  if (raster.channels() != 1 && raster.channels() != 3) {
    fail(Fault::value, "JPEG holds 1 or 3 channels, not {}; use PNG", raster.channels());
  }
  if (raster.height() > JPEG_MAX_DIMENSION || raster.width() > JPEG_MAX_DIMENSION) {
    fail(Fault::value, "JPEG holds at most {} pixels on a side, not {}x{}; use PNG",
         JPEG_MAX_DIMENSION, raster.height(), raster.width());
  }
}

void encode(const Raster& raster, std::FILE* file) {
  check_storable(raster);
  Codec codec(jpeg_CreateCompress);
  codec.image_height = raster.height();
  codec.image_width = raster.width();
  codec.input_components = static_cast<int>(raster.channels());
  codec.in_color_space = raster.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
  codec.call(jpeg_stdio_dest, file);
  codec.call(jpeg_set_defaults);
  codec.call(jpeg_set_quality, kQuality, TRUE);
  // Color keeps its full resolution, or thin drawn lines would smear.
  codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;

  codec.call(jpeg_start_compress, TRUE);
  while (codec.next_scanline < codec.image_height) {
    JSAMPROW row = raster.row(codec.next_scanline);
    codec.call(jpeg_write_scanlines, &row, 1);
  }
  codec.call(jpeg_finish_compress);
}

}  // namespace

constinit const ImageFormat kJpegFormat{.name = "JPEG",
                                        .extensions = kExtensions,
                                        .recognises = recognises,
                                        .decode = decode,
                                        .encode = encode};

}  // namespace tercet::impl

#include "stitch.hpp"

#include "depth.hpp"
#include "folder/listing.hpp"
#include "folder/read_ahead.hpp"
#include "output.hpp"
#include "pair/panorama.hpp"
#include "plane.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

DType depth_for(const Array& a, const Array& b, const std::string& out) {
  const bool is_jpeg = extension_of(out) == ".jpg" || extension_of(out) == ".jpeg";
  return is_jpeg || (a.dtype() == uint8 && b.dtype() == uint8) ? uint8 : uint16;
}

}  // namespace

Status run_stitch(const StitchCommand& command, Device device) {
  check_options(command.align);
  check_picture_name(command.out);
  const Finder finder(command.find, device);
  ReadAhead photos({command.a, command.b}, finder.reading());
  const Array a = photos.next().to_device(device);
  const Array b = photos.next().to_device(device);
  prepare_output(command.out);

  const Features in_a = finder.find(a);
  const Features in_b = finder.find(b);
  const Alignment found =
      align({in_a.xy, in_a.descriptors}, {in_b.xy, in_b.descriptors}, command.align);
  if (!found.a_to_b) {
    fail(
        "'{}' and '{}' do not overlap: they have {} and {} features and {}, of which too few agree",
        command.a, command.b, found.features_a, found.features_b,
        counted(std::ssize(found.links), "match", "matches"));
  }
  fmt::print("{} and {} features, {}\n", found.features_a, found.features_b, found.summary());

  const DType depth = depth_for(a, b, command.out);
  const Panorama panorama = join(with_depth(a, depth), with_depth(b, depth), *found.a_to_b);
  write_picture(command.out, panorama.pixels);
  const Size2 size = plane_size(panorama.pixels);
  fmt::print("wrote {}, {}x{}\n", printable(command.out), size.width, size.height);
  if (panorama.is_cropped) {
    print_error(
        fmt::format("note: '{}' reaches too far out to be drawn whole; try it first", command.b));
  }
  return Status::done;
}

}  // namespace tercet::cli

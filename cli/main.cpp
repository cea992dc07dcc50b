// The command line: which words mean which subcommand, and what becomes of a failure.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "demo/demo.hpp"
#include "devices.hpp"
#include "match.hpp"
#include "output.hpp"
#include "sift.hpp"
#include "status.hpp"
#include "stitch.hpp"
#include "tercet/base.hpp"
#include "tercet/device.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

// Leaves `device` empty for "auto", whose meaning is the subcommand's to decide.
CLI::Option* add_device_option(CLI::App& command, std::optional<Device>& device,
                               const std::string& help) {
  const auto choose = [&device](const std::string& id) {
    try {
      if (id != "auto") device = Device(id);
    } catch (const Error& error) {
      // A backend that is missing is a failure, but no mistake in the command line.
      if (error.kind() != ErrorKind::value) throw;
      throw CLI::ValidationError(error.what());
    }
  };
  return command.add_option_function<std::string>("--device", choose, help)->type_name("DEVICE");
}

std::optional<Device> device_from_environment() {
  const char* value = std::getenv("TERCET_DEVICE");
  const std::string id = value != nullptr ? value : "";
  if (id.empty() || id == "auto") return std::nullopt;
  return default_device();
}

// An unset shell variable should not pass for a path.
std::string check_not_empty(const std::string& path) {
  return path.empty() ? "the path is empty" : "";
}

template <class Paths>
CLI::Option* add_path(CLI::App& command, const char* name, Paths& paths, const char* kind,
                      const char* help) {
  return command.add_option(name, paths, help)->type_name(kind)->check(check_not_empty);
}

void add_off_flag(CLI::App& command, const char* name, bool& setting, const char* help) {
  command.add_flag_callback(name, [&setting] { setting = false; }, help);
}

void note_if_given(CLI::Option* option, std::vector<std::string>& names) {
  option->each([&names, option](const std::string&) { names.push_back(option->get_name()); });
}

void add_devices(CLI::App& app, DevicesOptions& options, Status& status) {
  CLI::App& command =
      *app.add_subcommand("devices", "List the devices, and say why a backend is missing");
  command.add_flag("--json", options.json, "Print JSON");
  add_device_option(command, options.device, "List only this device; auto lists all");
  command.callback([&] { status = list_devices(options); });
}

void add_demo(CLI::App& app, DemoOptions& options, Status& status) {
  CLI::App& command = *app.add_subcommand(
      "demo", "Run SIFT, unwrap, pooling, sampling and stitching, and draw the results");
  add_path(command, "PHOTO", options.photo, "FILE", "By default, a cup of coffee");
  add_path(command, "SECOND", options.second_photo, "FILE",
           "A photo to stitch to the first; by default, another view of it");
  add_path(command, "--out", options.out, "DIR", "The folder for the pictures")
      ->capture_default_str();
  const CLI::Option* device = add_device_option(
      command, options.device,
      "Compare only this device with the CPU; by default TERCET_DEVICE, else auto for all");
  command.callback([&, device] {
    if (device->empty()) options.device = device_from_environment();
    status = run_demo(options);
  });
}

// For a subcommand that works on one device.
template <class Options>
void run_on_device(CLI::App& command, Status (*body)(const Options&, Device), Options& options,
                   Status& status) {
  const auto device = std::make_shared<std::optional<Device>>();
  const CLI::Option* option = add_device_option(
      command, *device, "By default TERCET_DEVICE, else auto for the best device");
  command.callback([&options, &status, body, device, option] {
    if (option->empty()) *device = device_from_environment();
    status = body(options, *device ? **device : Device("auto"));
  });
}

// Returns their group, which is also a heading of the help.
CLI::App& add_find_options(CLI::App& command, FindOptions& options) {
  CLI::App& group = *command.add_option_group("Finding features");
  SiftOptions& sift = options.sift;
  group.option_defaults()->always_capture_default();
  group.add_option("--n-layers", sift.n_layers, "Layers in an octave");
  group.add_option("--contrast-threshold", sift.contrast_threshold, "Lower finds more features");
  group.add_option("--edge-threshold", sift.edge_threshold, "Higher keeps more along edges");
  group.add_option("--sigma", sift.sigma, "The blur of the first layer");
  group.add_option("--descriptor-scale", sift.descriptor_scale, "Widens a descriptor's window");
  group.add_option("--max-pixels", options.max_pixels, "Refuse a photo with more pixels")
      ->check(CLI::PositiveNumber);
  group.option_defaults()->always_capture_default(false);
  group.add_option("--max-features", sift.max_features, "Keep only this many, the strongest");
  group.add_option("--max-memory", sift.max_memory, "In bytes; larger work is done in tiles");
  add_path(group, "--mask", options.mask, "FILE",
           "An image of the photos' size; black is left out");
  group.add_flag("--upright", sift.upright, "Give every feature the angle 0");
  group.add_flag("--root", sift.root, "Make root descriptors, which match better");
  add_off_flag(group, "--no-upscale", sift.upscale, "Do not start from twice the photo's size");
  add_off_flag(group, "--no-orientation", options.apply_orientation, "Ignore EXIF orientation");
  return group;
}

CLI::App& add_align_options(CLI::App& command, AlignOptions& options) {
  CLI::App& group = *command.add_option_group("Matching");
  CLI::Option* ratio = group.add_option("--ratio", options.match.ratio,
                                        "How much nearer than the next a match must be [0.8]");
  group.add_flag_callback(
           "--no-ratio", [&] { options.match.ratio.reset(); }, "No ratio test")
      ->excludes(ratio);
  group.add_flag("--cross-check", options.match.cross_check, "Each must be the other's nearest");
  group.option_defaults()->always_capture_default();
  group.add_option("--threshold", options.homography.threshold, "An inlier's error, in pixels");
  group.add_option("--seed", options.homography.seed, "For the search for a homography");
  return group;
}

void add_sift(CLI::App& app, SiftCommand& options, Status& status) {
  CLI::App& command = *app.add_subcommand("sift", "Write the SIFT features of photos to files");
  add_path(command, "PHOTO_OR_DIR", options.inputs, "PATH", "Photos, and folders of them")
      ->required();
  add_path(command, "--out", options.out, "DIR", "The folder for the feature files")->required();
  command.add_option("--format", options.format, "colmap implies --root and --no-orientation")
      ->check(CLI::IsMember({"npz", "colmap"}))
      ->capture_default_str();
  command.add_flag("--draw", options.draw, "Also write a picture of each photo's keypoints");
  add_off_flag(add_find_options(command, options.find), "--no-descriptors",
               options.find.sift.descriptors, "Find keypoints only");
  run_on_device(command, run_sift, options, status);
}

void add_match(CLI::App& app, MatchCommand& options, Status& status) {
  CLI::App& command =
      *app.add_subcommand("match", "Match two photos, or all pairs of a folder for COLMAP");
  add_path(command, "A", options.a, "PATH",
           "A photo or feature file; or, alone, a folder of COLMAP feature files")
      ->required();
  CLI::Option* b = add_path(command, "B", options.b, "FILE", "Another photo or feature file");
  add_path(command, "--out", options.out, "FILE", "The match list of a folder");
  add_path(command, "--draw", options.draw, "FILE", "Write a picture of the matches")->needs(b);
  command.add_flag("--json", options.json, "Print JSON, with every match")->needs(b);
  CLI::App& matching = add_align_options(command, options.align);
  for (const char* name : {"--threshold", "--seed"}) {
    note_if_given(matching.get_option(name), options.given_for_homography);
  }
  for (CLI::Option* option : add_find_options(command, options.find).get_options()) {
    note_if_given(option, options.given_for_photos);
  }
  run_on_device(command, run_match, options, status);
}

void add_stitch(CLI::App& app, StitchCommand& options, Status& status) {
  CLI::App& command = *app.add_subcommand("stitch", "Join two overlapping photos");
  add_path(command, "A", options.a, "FILE", "The photo that stays as it is")->required();
  add_path(command, "B", options.b, "FILE", "The photo that is warped onto it")->required();
  add_path(command, "--out", options.out, "FILE", "The panorama")->required();
  add_align_options(command, options.align);
  add_find_options(command, options.find);
  run_on_device(command, run_stitch, options, status);
}

Status refuse_usage(const std::exception& error) {
  print_error(fmt::format("{} (see tercet --help)", error.what()));
  return Status::bad_usage;
}

Status run(int argc, const char* const* argv) {
  CLI::App app("Image and feature kernels for CPU, CUDA and OpenCL", "tercet");
  app.set_version_flag("--version", fmt::format("tercet {}", version()));
  app.require_subcommand(0, 1);

  Status status = Status::done;
  DevicesOptions devices;
  DemoOptions demo;
  SiftCommand sift;
  MatchCommand match;
  StitchCommand stitch;
  add_devices(app, devices, status);
  add_demo(app, demo, status);
  add_sift(app, sift, status);
  add_match(app, match, status);
  add_stitch(app, stitch, status);

  try {
    app.parse(argc, argv);
    // Checked here, so that a misspelt subcommand is reported by its name.
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return refuse_usage(error);
  } catch (const UsageError& error) {
    return refuse_usage(error);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    print_error("cannot write to standard output");
    return Status::failed;
  }
  return status;
}

}  // namespace
}  // namespace tercet::cli

int main(int argc, char** argv) {
  using namespace tercet::cli;
  handle_signals();
  try {
    return static_cast<int>(run(argc, argv));
  } catch (const std::bad_alloc&) {
    print_error("the host is out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return static_cast<int>(Status::failed);
}

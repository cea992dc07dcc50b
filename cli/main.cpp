// The command line: which words mean which subcommand, and what becomes of a failure.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>

#include "demo/demo.hpp"
#include "devices.hpp"
#include "status.hpp"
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

void add_devices(CLI::App& app, DevicesOptions& options, Status& status) {
  CLI::App& command =
      *app.add_subcommand("devices", "List the devices, and say why a backend is missing");
  command.add_flag("--json", options.json, "Print JSON");
  add_device_option(command, options.device, "List only this device; auto lists all");
  command.callback([&] { status = list_devices(options); });
}

void add_demo(CLI::App& app, DemoOptions& options, Status& status) {
  CLI::App& command = *app.add_subcommand(
      "demo", "Run SIFT, unwrap, pooling and sampling on a photo, and draw the results");
  command.add_option("PHOTO", options.photo, "A JPEG or PNG file; by default, a cup of coffee")
      ->type_name("FILE")
      ->check(check_not_empty);
  command.add_option("--out", options.out, "The folder for the pictures")
      ->type_name("DIR")
      ->check(check_not_empty)
      ->capture_default_str();
  const CLI::Option* device = add_device_option(
      command, options.device,
      "Compare only this device with the CPU; by default TERCET_DEVICE, else auto for all");
  command.callback([&, device] {
    if (device->empty()) options.device = device_from_environment();
    status = run_demo(options);
  });
}

Status run(int argc, const char* const* argv) {
  CLI::App app("Image and feature kernels for CPU, CUDA and OpenCL", "tercet");
  app.set_version_flag("--version", fmt::format("tercet {}", version()));
  app.require_subcommand(0, 1);

  Status status = Status::done;
  DevicesOptions devices;
  DemoOptions demo;
  add_devices(app, devices, status);
  add_demo(app, demo, status);

  try {
    app.parse(argc, argv);
    // Checked here, so that a misspelt subcommand is reported by its name.
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    print_error(fmt::format("{} (see tercet --help)", error.what()));
    return Status::bad_usage;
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
  try {
    return static_cast<int>(run(argc, argv));
  } catch (const std::bad_alloc&) {
    print_error("the host is out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return static_cast<int>(Status::failed);
}

#include "demo/demo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "demo/agreement.hpp"
#include "demo/photo.hpp"
#include "demo/steps.hpp"
#include "tercet/image.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kMostRuns = 20;
constexpr Milliseconds kTimeForRuns(300);

// The CPU comes first, since the others are compared with it.
std::vector<Device> devices_to_run(const std::optional<Device>& chosen) {
  if (!chosen) return devices();
  const Device cpu("cpu");
  return *chosen == cpu ? std::vector{cpu} : std::vector{cpu, *chosen};
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw std::runtime_error(
        fmt::format("cannot make the folder '{}': {}", folder.native(), error.message()));
  }
}

Array to_cpu(const Array& array) { return array.to_device("cpu"); }

Features to_cpu(const Features& features) {
  return {.xy = to_cpu(features.xy),
          .scale = to_cpu(features.scale),
          .angle = to_cpu(features.angle),
          .response = to_cpu(features.response),
          .descriptors = to_cpu(features.descriptors)};
}

// The result, and the time of the fastest run without the transfers.
template <class Result>
std::pair<Result, Milliseconds> measure(const Step<Result>& step, const Array& photo,
                                        Device device) {
  const Array input = photo.to_device(device);
  // The first run also compiles kernels and fills the memory pool, so it is not timed.
  Result result = to_cpu(step.run(input));
  synchronize(device);

  Milliseconds fastest = Milliseconds::max();
  Milliseconds spent(0);
  for (int run = 0; run < kMostRuns && spent < kTimeForRuns; ++run) {
    const Clock::time_point start = Clock::now();
    step.run(input);
    synchronize(device);
    const Milliseconds elapsed = Clock::now() - start;
    fastest = std::min(fastest, elapsed);
    spent += elapsed;
  }
  return {std::move(result), fastest};
}

// Rows appear as they are measured, since a device may spend seconds on its first run.
void print_row(std::string_view op, std::string_view device, std::string_view time,
               std::string_view result) {
  fmt::print("{:<27}{:<10}{:>12}   {}\n", op, device, time, result);
  std::fflush(stdout);
}

class Demo {
 public:
  Demo(Array photo, std::vector<Device> devices, std::filesystem::path folder)
      : photo_(std::move(photo)), devices_(std::move(devices)), folder_(std::move(folder)) {}

  // Prints a row for each device, and draws the result of the first that works.
  template <class Result>
  void show(const Step<Result>& step) {
    std::optional<Result> reference;
    for (const Device& device : devices_) {
      const std::string label = device == devices_.front() ? step.name : "";
      try {
        auto [result, time] = measure(step, photo_, device);
        print_row(label, device.id(), fmt::format("{:.3f} ms", time.count()),
                  reference ? agreement(result, *reference) : summary(result));
        if (!reference) reference = std::move(result);
      } catch (const Error& error) {
        print_row(label, device.id(), "-", "failed");
        problems_.push_back(fmt::format("on {}, {}", device.id(), error.what()));
      }
    }
    if (!reference) return;
    try {
      write_image(folder_ / step.picture, step.draw(*reference));
      pictures_.push_back(folder_ / step.picture);
    } catch (const Error& error) {
      problems_.emplace_back(error.what());
    }
  }

  Status conclude() const {
    fmt::print("\n");
    for (const std::filesystem::path& picture : pictures_) {
      fmt::print("wrote {}\n", printable(picture.native()));
    }
    for (const std::string& problem : problems_) print_error(problem);
    return problems_.empty() ? Status::done : Status::failed;
  }

 private:
  Array photo_;
  std::vector<Device> devices_;
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> pictures_;
  std::vector<std::string> problems_;
};

}  // namespace

Status run_demo(const DemoOptions& options) {
  const Photo photo = options.photo.empty() ? load_shipped_photo() : load_photo(options.photo);
  make_folder(options.out);
  const std::vector<Device> chosen = devices_to_run(options.device);

  fmt::print("{:<10}{}\n", "photo", printable(photo.caption));
  for (const Device& device : chosen) {
    fmt::print("{:<10}{}\n", device.id(), printable(device.name()));
  }
  fmt::print("\n");
  print_row("op", "device", "time", "result");

  Demo demo(photo.pixels, chosen, options.out);
  demo.show(sift_step(photo.pixels));
  demo.show(unwrap_step(photo.pixels));
  demo.show(pool_step(photo.pixels));
  demo.show(warp_step(photo.pixels));
  return demo.conclude();
}

}  // namespace tercet::cli

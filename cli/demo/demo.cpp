#include "demo/demo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "demo/agreement.hpp"
#include "demo/chain.hpp"
#include "demo/photo.hpp"
#include "demo/steps.hpp"
#include "output.hpp"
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

Array to_cpu(const Array& array) { return array.to_device("cpu"); }

Features to_cpu(const Features& features) { return features.to_device("cpu"); }
Stitched to_cpu(Stitched stitched) { return stitched; }

// The result, and the time of the fastest run without the transfers.
template <class Result>
std::pair<Result, Milliseconds> measure(const Step<Result>& step, Device device) {
  std::vector<Array> inputs = step.inputs;
  for (Array& input : inputs) input = input.to_device(device);
  // The first run also compiles kernels and fills the memory pool, so it is not timed.
  Result result = to_cpu(step.run(inputs));
  synchronize(device);

  Milliseconds fastest = Milliseconds::max();
  Milliseconds spent(0);
  for (int run = 0; run < kMostRuns && spent < kTimeForRuns; ++run) {
    const Clock::time_point start = Clock::now();
    step.run(inputs);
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
  Demo(std::vector<Device> devices, std::filesystem::path folder)
      : devices_(std::move(devices)), folder_(std::move(folder)) {}

  // Prints a row for each device, and draws the result of the first that works.
  template <class Result>
  void show(const Step<Result>& step) {
    std::optional<Result> reference;
    for (const Device& device : devices_) {
      const std::string label = device == devices_.front() ? step.name : "";
      try {
        auto [result, time] = measure(step, device);
        print_row(label, device.id(), fmt::format("{:.3f} ms", time.count()),
                  reference ? agreement(result, *reference) : summary(result));
        if (!reference) reference = std::move(result);
      } catch (const Error& error) {
        print_row(label, device.id(), "-", "failed");
        problems_.push_back(fmt::format("on {}, {}", device.id(), error.what()));
      }
    }
    if (!reference) return;
    for (const Picture& picture : step.draw(*reference)) {
      try {
        write_picture(folder_ / picture.file_name, picture.pixels);
        pictures_.push_back(folder_ / picture.file_name);
      } catch (const Error& error) {
        problems_.emplace_back(error.what());
      }
    }
  }

  Status finish() const {
    fmt::print("\n");
    for (const std::filesystem::path& picture : pictures_) {
      fmt::print("wrote {}\n", printable(picture.native()));
    }
    return conclude({}, problems_);
  }

 private:
  std::vector<Device> devices_;
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> pictures_;
  std::vector<std::string> problems_;
};

}  // namespace

Status run_demo(const DemoOptions& options) {
  std::vector<Photo> photos;
  for (const std::string& path : {options.photo, options.second_photo}) {
    if (!path.empty()) photos.push_back(load_photo(path));
  }
  if (photos.empty()) photos.push_back(load_shipped_photo());
  make_folder(options.out);
  const std::vector<Device> chosen = devices_to_run(options.device);

  for (const Photo& photo : photos) fmt::print("{:<10}{}\n", "photo", printable(photo.caption));
  for (const Device& device : chosen) {
    fmt::print("{:<10}{}\n", device.id(), printable(device.name()));
  }
  fmt::print("\n");
  print_row("op", "device", "time", "result");

  const Array& first = photos.front().pixels;
  Demo demo(chosen, options.out);
  demo.show(sift_step(first));
  demo.show(unwrap_step(first));
  demo.show(pool_step(first));
  demo.show(warp_step(first));
  demo.show(stitch_step(photos.size() == 1 ? two_views_of(first)
                                           : Views{.a = first, .b = photos.back().pixels}));
  return demo.finish();
}

}  // namespace tercet::cli

// What the speed benchmark times. peers.py has the same workloads under the same names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tercet/device.hpp"

namespace tercet::bench {

// One public call, with its inputs ready on a device.
struct Job {
  std::function<void()> call;
  std::int64_t bytes;  // What it has to read and write, in all.
  std::string input;   // For the table.
};

struct Workload {
  std::string name;
  std::function<Job(Device)> prepare;
};

std::vector<Workload> workloads(const std::filesystem::path& photo);

// The floor of a job: a plain copy that reads and writes that many bytes in all.
Job plain_copy(std::int64_t bytes, Device device);

}  // namespace tercet::bench

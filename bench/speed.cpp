// Times each workload on each device, beside the floor that memory sets for it.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "workloads.hpp"

namespace tercet::bench {
namespace {

constexpr const char* kUsage =
    "usage: tercet_bench [--device DEVICE]... [--benchmark_filter=REGEX] [PHOTO]\n"
    "PHOTO is SIFT's input, by default data/coffee.png. Google Benchmark's other flags work too.\n";

double seconds_per_call(const Job& job, int calls, Device device) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) job.call();
  synchronize(device);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

double median_seconds(const Job& job, Device device) {
  constexpr double kBatchSeconds = 0.004;
  constexpr double kTotalSeconds = 0.2;
  constexpr std::size_t kFewestSamples = 5;

  // The first call compiles kernels and fills the memory pool.
  seconds_per_call(job, 1, device);
  const double estimate = seconds_per_call(job, 1, device);

  // A batch keeps an asynchronous device busy, and spreads the cost of waiting for it.
  const int calls = device.backend() == "cpu" ? 1 : 1 + static_cast<int>(kBatchSeconds / estimate);
  std::vector<double> samples;
  for (double spent = 0; spent < kTotalSeconds || samples.size() < kFewestSamples;) {
    spent += calls * samples.emplace_back(seconds_per_call(job, calls, device));
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

void measure(benchmark::State& state, const Workload& workload, Device device) {
  try {
    const Job job = workload.prepare(device);
    while (state.KeepRunning()) state.SetIterationTime(median_seconds(job, device));
    state.counters["floor_ms"] = 1e3 * median_seconds(plain_copy(job.bytes, device), device);
    state.counters["bytes"] = static_cast<double>(job.bytes);
    state.SetLabel(job.input);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    state.SkipWithError(error.what());
  }
  empty_cache(device);
}

class Table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    fmt::print("{:<37}{:>9}{:>10}{:>8}{:>7}  {}\n", "workload", "ms", "floor ms", "ratio", "GB/s",
               "input");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) print_row(run);
    }
    std::fflush(stdout);
  }

  bool has_failure() const { return has_failure_; }

 private:
  void print_row(const Run& run) {
    fmt::print("{:<37}", run.run_name.function_name);
    if (!run.counters.contains("floor_ms")) {
      has_failure_ = true;
      fmt::print("failed\n");
      return;
    }
    const double time = run.GetAdjustedRealTime();
    const double floor = run.counters.at("floor_ms");
    fmt::print("{:>9.3f}{:>10.3f}{:>8.2f}{:>7.0f}  {}\n", time, floor, time / floor,
               run.counters.at("bytes") / time / 1e6, run.report_label);
  }

  bool has_failure_ = false;
};

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, [] { std::fputs(kUsage, stdout); });
  const std::optional<Arguments> arguments = parse_arguments(argc, argv);
  if (!arguments) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  for (const Device device : arguments->devices) {
    fmt::print("{}: {}\n", device.id(), device.name());
    for (const Workload& workload : workloads(arguments->path.value_or("data/coffee.png"))) {
      // The one iteration reports a median of its own, so that the inputs are made only once.
      benchmark::RegisterBenchmark((device.id() + "/" + workload.name).c_str(), measure, workload,
                                   device)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
  Table table;
  return benchmark::RunSpecifiedBenchmarks(&table) == 0 || table.has_failure() ? 1 : 0;
}

}  // namespace
}  // namespace tercet::bench

int main(int argc, char** argv) {
  try {
    return tercet::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tercet_bench: %s\n", error.what());
    return 1;
  }
}

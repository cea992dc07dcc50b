// The host as a device.
#define HWY_TARGET_INCLUDE "backend/cpu/driver.cpp"
#include <hwy/foreach_target.h>

#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/interop.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

Kernels target_kernels() { return {TERCET_FAMILIES(TERCET_GET_FAMILY)}; }

const char* target_name() {
  if (HWY_TARGET == HWY_AVX3) return "avx512";
  return HWY_TARGET == HWY_AVX2 ? "avx2" : "baseline";
}

}  // namespace
}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::impl::cpu {
namespace {

HWY_EXPORT(target_kernels);
HWY_EXPORT(target_name);

// The place in Highway's tables of the best instruction set that TERCET_CPU_SIMD allows. Highway's
// own choice is shared with other libraries in the process, so it is left alone.
std::size_t choose_target() {
  const char* setting = std::getenv("TERCET_CPU_SIMD");
  const std::string cap = setting == nullptr || *setting == '\0' ? "avx512" : setting;
  if (cap != "avx512" && cap != "avx2" && cap != "baseline") {
    throw Error(Fault::value,
                "TERCET_CPU_SIMD is '" + cap + "', but must be avx512, avx2 or baseline");
  }
  std::int64_t targets = hwy::SupportedTargets();
  if (cap != "avx512") targets &= ~HWY_AVX3;
  if (cap == "baseline") targets &= ~HWY_AVX2;
  hwy::ChosenTarget chosen;
  chosen.Update(targets | HWY_STATIC_TARGET);
  return std::size(HWY_DISPATCH_TABLE(target_name)) == 1 ? 0 : chosen.GetIndex();
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

// Calls return when their work is done, so there is never anything to wait for.
class HostQueue final : public Queue {
 public:
  void upload(const void* host, const View& target) override {
    copy_bytes(static_cast<const std::byte*>(host), target.data<std::byte>(), target.bytes());
  }

  void download(const View& source, void* host) override {
    copy_bytes(source.data<std::byte>(), static_cast<std::byte*>(host), source.bytes());
  }

  void fill_zero(const View& target) override {
    parallel_for(target.bytes(), 1, [&](std::int64_t begin, std::int64_t end) {
      std::memset(target.data<std::byte>() + begin, 0, end - begin);
    });
  }

  void wait_for(Queue& /*other*/) override {}
  void synchronize() override {}

 private:
  static void copy_bytes(const std::byte* from, std::byte* to, std::int64_t count) {
    parallel_for(count, 1, [=](std::int64_t begin, std::int64_t end) {
      std::memcpy(to + begin, from + begin, end - begin);
    });
  }
};

class HostDriver final : public InteropDriver {
 public:
  Hardware hardware() const override {
    return {.name = processor_name() + " (" + HWY_DISPATCH_TABLE(target_name)[target_]() + ")",
            .total_memory = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE),
            .is_gpu = false,
            .has_float64 = true};
  }

  Kernels kernels() const override { return HWY_DISPATCH_TABLE(target_kernels)[target_](); }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<HostQueue>(); }

  // Huge pages save both page faults and the address translations of strided access.
  void* allocate(std::int64_t bytes) override {
    constexpr std::int64_t kHugePage = 2 << 20;
    const bool is_huge = bytes >= kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, is_huge ? kHugePage : kCacheLine, bytes) != 0) {
      throw Error(Fault::memory, "out of memory");
    }
    if (is_huge) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void release(void* memory) noexcept override { std::free(memory); }

  std::int64_t alignment() const override { return kCacheLine; }
  ForeignMemory inspect(void* /*memory*/) override { return {}; }
  void* native_queue(Queue& /*queue*/) const override { return nullptr; }
  std::unique_ptr<Marker> mark(Queue& /*queue*/) override { return nullptr; }

  std::unique_ptr<Queue> borrow_queue(void* native) override {
    if (native != nullptr) throw Error(Fault::value, "the CPU's only native stream is null");
    return make_queue();
  }

 private:
  static constexpr std::int64_t kCacheLine = 64;

  std::size_t target_ = choose_target();
};

}  // namespace
}  // namespace tercet::impl::cpu

tercet::impl::Drivers tercet::impl::find_cpu_drivers() {
  Drivers drivers;
  drivers.push_back(std::make_unique<cpu::HostDriver>());
  return drivers;
}
#endif

#include "ops/handover.hpp"

#include <exception>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "core/fail.hpp"
#include "ops/dlpack_abi.hpp"

namespace tercet::impl {
namespace {

bool has_numbered_streams(const Device& device) {
  return std::string_view(device.backend()) == "cuda";
}

std::int64_t number_of(const Stream& stream) {
  void* const native = stream.native();
  return native == nullptr ? dlpack::kLegacyStream : reinterpret_cast<std::intptr_t>(native);
}

class LegacyStreams {
 public:
  std::shared_ptr<Stream> of(Device& device) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Stream>& stream = streams_[&device];
    if (!stream) stream = device.make_stream(device.driver().borrow_queue(nullptr));
    return stream;
  }

 private:
  std::mutex mutex_;
  std::map<Device*, std::shared_ptr<Stream>> streams_;
};

void check_consumer(const Device& device, std::int64_t consumer) {
  if (consumer == dlpack::kNoStream) return;
  if (!has_numbered_streams(device)) {
    fail(Fault::value, "stream is {}, but {} takes none, or -1", consumer, device.id());
  }
  // No object lies in the first page of memory.
  constexpr std::int64_t kPerThreadStream = 2, kLowestHandle = 4096;
  if (consumer < dlpack::kLegacyStream ||
      (consumer > kPerThreadStream && consumer < kLowestHandle)) {
    fail(Fault::value, "stream is {}, but must be -1, 1, 2 or a cudaStream_t", consumer);
  }
}

}  // namespace

std::optional<std::int64_t> dlpack_stream(Device& device) {
  if (!has_numbered_streams(device)) return std::nullopt;
  return number_of(*current_stream(device));
}

Handover::Handover(Array array, std::optional<std::int64_t> consumer, Use use)
    : array_(std::move(array)) {
  Device& device = array_.device();
  if (consumer) check_consumer(device, *consumer);
  if (has_numbered_streams(device)) {
    order_cuda_stream(consumer.value_or(dlpack::kLegacyStream), use);
    return;
  }
  const std::shared_ptr<Stream> current = current_stream(device);
  handle_ = native_handle(array_, current, use);
  consumer_ = current;
  if (!consumer) current->synchronize();
}

void Handover::order_cuda_stream(std::int64_t consumer, Use use) {
  Device& device = array_.device();
  std::shared_ptr<Stream> stream = current_stream(device);
  if (consumer == dlpack::kLegacyStream) stream = instance<LegacyStreams>().of(device);
  handle_ = native_handle(array_, stream, use);
  if (consumer == number_of(*stream)) {
    consumer_ = stream;
  } else if (consumer != dlpack::kNoStream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): DLPack passes a handle as a number.
    device.driver().order_after(reinterpret_cast<void*>(consumer), stream->queue());
  }
}

Handover::~Handover() {
  if (array_.is_empty() || array_.device().is_lost_to_fork()) return;
  try {
    if (const std::shared_ptr<Stream> consumer = consumer_.lock()) {
      array_.storage()->for_reading(consumer);
    } else {
      array_.device().driver().wait_for_all_queues();
    }
  } catch (const std::exception&) {
    return;  // The device has failed or the process is ending, so no work is left.
  }
}

}  // namespace tercet::impl

// Contexts, queues, and the programs that are compiled for them on first use.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "backend/launch.hpp"
#include "base/recent_cache.hpp"

namespace tercet::impl::opencl {

void check(cl_int status, const char* action);

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Calls a clCreate... function, given all but its last argument.
template <class Handle, class Function, class... Arguments>
Owner<Handle> create(const char* action, cl_int (*release)(Handle), Function function,
                     Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owner<Handle> owner(function(arguments..., &status), release);
  check(status, action);
  return owner;
}

template <class Value>
Value device_info(cl_device_id device, cl_device_info name) {
  Value value{};
  check(clGetDeviceInfo(device, name, sizeof value, &value, nullptr), "asking about a device");
  return value;
}

// Reads text through one of the clGet...Info functions, given all but its last three arguments.
template <class Function, class... Arguments>
std::string text_info(Function function, Arguments... arguments) {
  std::size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "asking for a text's size");
  std::string text(size, '\0');
  check(function(arguments..., size, text.data(), nullptr), "asking for a text");
  text.erase(text.find_last_not_of(std::string_view("\0 \n", 3)) + 1);
  return text;
}

// The work-groups that kernels may count on.
inline constexpr int kSmallestGroup = 32;
inline constexpr int kLargestGroup = 256;

// The largest power of two, up to kLargestGroup, that the device's work-groups can hold.
int group_limit(cl_device_id device);

struct Program {
  const char* source;
  std::string defines = {};
  int wanted_group = kLargestGroup;  // The source gets what the device allows of it, as GROUP.
};

// A program whose source is made at run time, unless one with this key is still kept.
struct Generated {
  std::string key;
  std::function<std::string()> write;
};

struct Argument {
  std::size_t size;
  const void* value;
};

class Context {
 public:
  // Retains the caller's context, or makes one if that is null.
  Context(cl_device_id device, cl_context borrowed);

  cl_device_id device() const { return device_; }
  cl_context handle() const { return context_.get(); }
  int group_size(int wanted) const { return std::min(wanted, group_limit_); }

  void enqueue(cl_command_queue queue, const Program& program, const char* kernel,
               std::int64_t groups, std::span<const Argument> arguments);
  void enqueue(cl_command_queue queue, const Generated& program, const char* kernel,
               std::int64_t items, std::span<const Argument> arguments);

 private:
  struct Built {
    Owner<cl_program> program;
    int group;
    mutable std::map<std::string, Owner<cl_kernel>, std::less<>> kernels;
  };

  Built build(const char* source, const std::string& defines, int group) const;
  static void start(cl_command_queue queue, const Built& built, const char* name,
                    std::int64_t groups, std::span<const Argument> arguments);

  cl_device_id device_;
  Owner<cl_context> context_;
  int group_limit_;

  // A kernel holds its arguments, so only one thread may set and enqueue them at a time.
  std::mutex mutex_;
  std::map<std::tuple<const char*, std::string, int>, Built> programs_;
  RecentCache<Built> generated_;
};

class CommandQueue final : public Queue {
 public:
  explicit CommandQueue(Context& context);

  // Retains the caller's queue, which it does not wait for in the end.
  CommandQueue(Context& context, cl_command_queue borrowed);

  ~CommandQueue() override;

  void upload(const void* host, const View& target) override;
  void download(const View& source, void* host) override;
  void fill_zero(const View& target) override;
  void wait_for(Queue& other) override;
  void synchronize() override;

  void fill(const View& target, ElementBytes value) const;
  void copy_bytes(const View& source, const View& target) const;

  Context& context() const { return context_; }
  cl_command_queue handle() const { return queue_.get(); }

 private:
  Context& context_;
  Owner<cl_command_queue> queue_;
  bool is_borrowed_ = false;
};

}  // namespace tercet::impl::opencl

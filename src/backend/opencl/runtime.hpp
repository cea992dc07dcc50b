// Contexts, queues, and the programs that are compiled for them on first use.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "backend/launch.hpp"

namespace tercet::impl::opencl {

void check(cl_int status, const char* action);

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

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

struct Argument {
  std::size_t size;
  const void* value;
};

class Context {
 public:
  explicit Context(cl_device_id device);

  cl_device_id device() const { return device_; }
  cl_context handle() const { return context_.get(); }
  int group_size(int wanted) const { return std::min(wanted, group_limit_); }

  void enqueue(cl_command_queue queue, const Program& program, const char* kernel,
               std::int64_t groups, std::span<const Argument> arguments);

 private:
  struct Built {
    Owner<cl_program> program;
    std::map<std::string, Owner<cl_kernel>, std::less<>> kernels;
  };

  Owner<cl_program> build(const Program& program) const;
  cl_kernel find_kernel(const Program& program, const char* name);

  cl_device_id device_;
  Owner<cl_context> context_;
  int group_limit_;

  // A kernel holds its arguments, so only one thread may set and enqueue them at a time.
  std::mutex mutex_;
  std::map<std::tuple<const char*, std::string, int>, Built> programs_;
};

class CommandQueue final : public Queue {
 public:
  explicit CommandQueue(Context& context);
  ~CommandQueue() override;

  void upload(const void* host, const View& target) override;
  void download(const View& source, void* host) override;
  void fill_zero(const View& target) override;
  void wait_for(Queue& other) override;
  void synchronize() override;

  void copy_bytes(const View& source, const View& target) const;

  Context& context() const { return context_; }
  cl_command_queue handle() const { return queue_.get(); }

 private:
  Context& context_;
  Owner<cl_command_queue> queue_;
};

}  // namespace tercet::impl::opencl

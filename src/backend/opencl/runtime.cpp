#include "backend/opencl/runtime.hpp"

#include <bit>
#include <vector>

#include "backend/opencl/compile.hpp"
#include "backend/opencl/run.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::opencl {

extern const char* const kFillSource;

namespace {

cl_mem buffer_of(const View& view) { return static_cast<cl_mem>(view.memory); }

Owner<cl_context> context_for(cl_device_id device, cl_context borrowed) {
  if (borrowed == nullptr) {
    return create("creating a context", clReleaseContext, clCreateContext, nullptr, 1, &device,
                  nullptr, nullptr);
  }
  check(clRetainContext(borrowed), "retaining a context");
  return {borrowed, clReleaseContext};
}

Owner<cl_command_queue> retained(cl_command_queue queue) {
  check(clRetainCommandQueue(queue), "retaining a queue");
  return {queue, clReleaseCommandQueue};
}

}  // namespace

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  const bool is_full =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
  throw Error(is_full ? Fault::memory : Fault::runtime,
              std::string(is_full ? "OpenCL ran out of memory" : "OpenCL failed") + " while " +
                  action + " (error " + std::to_string(status) + ")");
}

int group_limit(cl_device_id device) {
  std::vector<std::size_t> by_axis(
      device_info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, by_axis.size() * sizeof(std::size_t),
                        by_axis.data(), nullptr),
        "asking about a device");
  const auto in_all = device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  return static_cast<int>(
      std::bit_floor(std::min({by_axis.at(0), in_all, std::size_t{kLargestGroup}})));
}

Context::Context(cl_device_id device, cl_context borrowed)
    : device_(device), context_(context_for(device, borrowed)), group_limit_(group_limit(device)) {}

Context::Built Context::build(const char* source, const std::string& defines, int group) const {
  return {compile(*this, source, " -D GROUP=" + std::to_string(group) + defines), group, {}};
}

void Context::start(cl_command_queue queue, const Built& built, const char* name,
                    std::int64_t groups, std::span<const Argument> arguments) {
  auto kernel = built.kernels.find(name);
  if (kernel == built.kernels.end()) {
    Owner<cl_kernel> made =
        create("creating a kernel", clReleaseKernel, clCreateKernel, built.program.get(), name);
    kernel = built.kernels.emplace(name, std::move(made)).first;
  }
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    check(
        clSetKernelArg(kernel->second.get(), index, arguments[index].size, arguments[index].value),
        "setting a kernel's argument");
  }
  // Keeps the number of items within 32 bits, which is all that some devices have.
  constexpr std::int64_t kMostGroups = 1 << 22;
  const std::size_t group = built.group;
  const std::size_t items = std::min(groups, kMostGroups) * group;
  check(clEnqueueNDRangeKernel(queue, kernel->second.get(), 1, nullptr, &items, &group, 0, nullptr,
                               nullptr),
        "starting a kernel");
}

void Context::enqueue(cl_command_queue queue, const Program& program, const char* kernel,
                      std::int64_t groups, std::span<const Argument> arguments) {
  const std::scoped_lock lock(mutex_);
  const std::tuple key(program.source, program.defines, program.wanted_group);
  auto built = programs_.find(key);
  if (built == programs_.end()) {
    const int group = group_size(program.wanted_group);
    built = programs_.emplace(key, build(program.source, program.defines, group)).first;
  }
  start(queue, built->second, kernel, groups, arguments);
}

void Context::enqueue(cl_command_queue queue, const Generated& program, const char* kernel,
                      std::int64_t items, std::span<const Argument> arguments) {
  const std::scoped_lock lock(mutex_);
  const auto built = generated_.find_or_make(
      program.key, [&] { return build(program.write().c_str(), "", group_limit_); });
  start(queue, *built, kernel, divide_up(items, built->group), arguments);
}

CommandQueue::CommandQueue(Context& context)
    : context_(context),
      queue_(create("creating a queue", clReleaseCommandQueue, clCreateCommandQueue,
                    context.handle(), context.device(), 0)) {}

CommandQueue::CommandQueue(Context& context, cl_command_queue borrowed)
    : context_(context), queue_(retained(borrowed)), is_borrowed_(true) {}

CommandQueue::~CommandQueue() {
  if (!is_borrowed_) clFinish(handle());
}

void CommandQueue::upload(const void* host, const View& target) {
  check(clEnqueueWriteBuffer(handle(), buffer_of(target), CL_TRUE, target.byte_offset(),
                             target.bytes(), host, 0, nullptr, nullptr),
        "copying to the device");
}

void CommandQueue::download(const View& source, void* host) {
  check(clEnqueueReadBuffer(handle(), buffer_of(source), CL_TRUE, source.byte_offset(),
                            source.bytes(), host, 0, nullptr, nullptr),
        "copying from the device");
}

void CommandQueue::fill_zero(const View& target) { fill(target, {}); }

void CommandQueue::fill(const View& target, ElementBytes value) const {
  const auto width = static_cast<std::size_t>(size_of(target.dtype));
  if (target.byte_offset() + target.bytes() < std::int64_t{1} << 31) {
    return check(clEnqueueFillBuffer(handle(), buffer_of(target), value.data(), width,
                                     target.byte_offset(), target.bytes(), 0, nullptr, nullptr),
                 "filling a buffer");
  }
  // Past 2 GiB, NVIDIA's own fill can hang.
  const std::int64_t count = target.size();
  const std::array<Argument, 4> arguments{
      {{sizeof(cl_mem), static_cast<const void*>(&target.memory)},
       {sizeof target.offset, &target.offset},
       {sizeof count, &count},
       {width, value.data()}}};
  context_.enqueue(handle(), Program{kFillSource, define_word("Word", target.dtype)}, "fill_words",
                   kEnoughGroups, arguments);
}

void CommandQueue::copy_bytes(const View& source, const View& target) const {
  check(clEnqueueCopyBuffer(handle(), buffer_of(source), buffer_of(target), source.byte_offset(),
                            target.byte_offset(), target.bytes(), 0, nullptr, nullptr),
        "copying a buffer");
}

void CommandQueue::wait_for(Queue& other) {
  cl_command_queue earlier = static_cast<CommandQueue&>(other).handle();
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(earlier, 0, nullptr, &event), "marking a queue");
  const Owner<cl_event> owner(event, clReleaseEvent);
  check(clFlush(earlier), "flushing a queue");
  check(clEnqueueBarrierWithWaitList(handle(), 1, &event, nullptr), "ordering two queues");
}

void CommandQueue::synchronize() { check(clFinish(handle()), "waiting for a queue"); }

}  // namespace tercet::impl::opencl

#include "backend/opencl/runtime.hpp"

#include <bit>
#include <vector>

namespace tercet::impl::opencl {
namespace {

cl_mem buffer_of(const View& view) { return static_cast<cl_mem>(view.memory); }

// Calls a clCreate... function, given all but its last argument.
template <class Handle, class Function, class... Arguments>
Owner<Handle> create(const char* action, cl_int (*release)(Handle), Function function,
                     Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owner<Handle> owner(function(arguments..., &status), release);
  check(status, action);
  return owner;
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

Context::Context(cl_device_id device)
    : device_(device),
      context_(create("creating a context", clReleaseContext, clCreateContext, nullptr, 1, &device,
                      nullptr, nullptr)),
      group_limit_(group_limit(device)) {}

Owner<cl_program> Context::build(const Program& program) const {
  std::string options =
      "-cl-std=CL1.2 -w -D GROUP=" + std::to_string(group_size(program.wanted_group)) +
      program.defines;
  const auto floats = device_info<cl_device_fp_config>(device_, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  const char* source = program.source;
  Owner<cl_program> built = create("creating a program", clReleaseProgram,
                                   clCreateProgramWithSource, handle(), 1, &source, nullptr);
  const cl_int status = clBuildProgram(built.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(Fault::runtime,
                "OpenCL could not compile a kernel with " + options + ":\n" +
                    text_info(clGetProgramBuildInfo, built.get(), device_, CL_PROGRAM_BUILD_LOG));
  }
  check(status, "compiling a program");
  return built;
}

cl_kernel Context::find_kernel(const Program& program, const char* name) {
  const std::tuple key(program.source, program.defines, program.wanted_group);
  auto built = programs_.find(key);
  if (built == programs_.end()) built = programs_.emplace(key, Built{build(program), {}}).first;

  auto& kernels = built->second.kernels;
  auto kernel = kernels.find(name);
  if (kernel == kernels.end()) {
    kernel = kernels
                 .emplace(name, create("creating a kernel", clReleaseKernel, clCreateKernel,
                                       built->second.program.get(), name))
                 .first;
  }
  return kernel->second.get();
}

void Context::enqueue(cl_command_queue queue, const Program& program, const char* kernel,
                      std::int64_t groups, std::span<const Argument> arguments) {
  // Keeps the number of items within 32 bits, which is all that some devices have.
  constexpr std::int64_t kMostGroups = 1 << 22;
  const std::size_t group = group_size(program.wanted_group);
  const std::size_t items = std::min(groups, kMostGroups) * group;

  const std::scoped_lock lock(mutex_);
  cl_kernel found = find_kernel(program, kernel);
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    check(clSetKernelArg(found, index, arguments[index].size, arguments[index].value),
          "setting a kernel's argument");
  }
  check(clEnqueueNDRangeKernel(queue, found, 1, nullptr, &items, &group, 0, nullptr, nullptr),
        "starting a kernel");
}

CommandQueue::CommandQueue(Context& context)
    : context_(context),
      queue_(create("creating a queue", clReleaseCommandQueue, clCreateCommandQueue,
                    context.handle(), context.device(), 0)) {}

CommandQueue::~CommandQueue() { clFinish(handle()); }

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

void CommandQueue::fill_zero(const View& target) {
  const cl_ulong2 zero{};
  check(clEnqueueFillBuffer(handle(), buffer_of(target), &zero, size_of(target.dtype),
                            target.byte_offset(), target.bytes(), 0, nullptr, nullptr),
        "filling a buffer");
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

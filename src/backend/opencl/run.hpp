// The one way in which kernels are launched.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>

#include "backend/opencl/runtime.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::opencl {

inline CommandQueue& queue_of(const Launch& launch) {
  return static_cast<CommandQueue&>(launch.queue());
}

inline int group_size(const Launch& launch, const Program& program) {
  return queue_of(launch).context().group_size(program.wanted_group);
}

inline std::string define(const char* name, const std::string& value) {
  return std::string(" -D ") + name + "=" + value;
}

inline std::string define(const char* name, int value) {
  return define(name, std::to_string(value));
}

inline std::string integer_as_wide_as(DType dtype, bool is_signed) {
  constexpr std::array kNames{"char", "short", "int", "long", "long2"};
  const char* name = kNames[std::countr_zero(static_cast<unsigned>(size_of(dtype)))];
  return std::string(is_signed ? "" : "u") + name;
}

// For kernels that only move elements, and need one program for each width.
inline std::string define_word(const char* name, DType dtype) {
  return define(name, integer_as_wide_as(dtype, false));
}

// Chooses the types of element.h.
inline std::string define_element(DType dtype) {
  if (is(dtype, kInteger)) return define("INTEGER", integer_as_wide_as(dtype, is(dtype, kSigned)));
  return std::string(" -D ELEMENT_") + about(dtype).name;
}

// Whether every row of the view starts on a boundary of `count` elements, as its buffer does.
inline bool has_packed_rows(const View& view, int count) {
  return view.shape[-1] % count == 0 && view.offset % count == 0;
}

// Kernels loop with the stride of the launch, so any amount of work may be asked for.
struct Groups {
  std::int64_t count;
};
struct Items {
  std::int64_t count;
};

// Groups that fill the largest device, for work whose amount only the device knows.
inline constexpr std::int64_t kEnoughGroups = 8192;

// A view becomes a buffer and an offset, which is how the kernel's IN and OUT declare it. Any other
// argument is passed as it is, and must have the size that the kernel expects.
template <class... Values>
void run(const Launch& launch, const Program& program, const char* kernel, Groups groups,
         const Values&... values) {
  std::array<Argument, (... + (std::is_same_v<Values, View> ? 2 : 1))> arguments;
  std::size_t count = 0;
  const auto add = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, View>) {
      arguments[count++] = {sizeof(cl_mem), static_cast<const void*>(&value.memory)};
      arguments[count++] = {sizeof value.offset, &value.offset};
    } else {
      static_assert(std::is_trivially_copyable_v<Value> && !std::is_same_v<Value, bool>);
      arguments[count++] = {sizeof value, &value};
    }
  };
  (add(values), ...);
  const CommandQueue& queue = queue_of(launch);
  queue.context().enqueue(queue.handle(), program, kernel, groups.count, arguments);
}

template <class... Values>
void run(const Launch& launch, const Program& program, const char* kernel, Items items,
         const Values&... values) {
  run(launch, program, kernel, Groups{divide_up(items.count, group_size(launch, program))},
      values...);
}

}  // namespace tercet::impl::opencl

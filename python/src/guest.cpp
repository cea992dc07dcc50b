// Calls a function of arrays as the guest of another library: on its memory, its stream and its
// allocator. That library keeps every buffer, so nothing here knows of its tensors or links to it.
#include <exception>

#include "families.hpp"
#include "loans.hpp"
#include "tercet/c/interop.h"

namespace tercet::python {
namespace {

constexpr const char* kName = "call_as_guest";

void* pointer_at(std::int64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Takes the GIL back inside a call that has released it.
class WithGil {
 public:
  WithGil() {
    try {
      state_ = PyGILState_Ensure();
    } catch (...) {
      while (true) pause();  // As in WithoutGil: Python is exiting.
    }
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

// A native scope whose memory comes from allocate(bytes), an object with a method data_ptr.
class Visit {
 public:
  Visit(const tercet_device* device, void* stream, nb::handle allocate) : allocate_(allocate) {
    auto allocator = defaults(tercet_allocator_init);
    allocator.allocate = [](void* self, std::size_t bytes, void* /*stream*/) {
      return static_cast<Visit*>(self)->borrow(bytes);
    };
    allocator.deallocate = [](void* /*self*/, void* memory, std::size_t /*bytes*/,
                              void* /*stream*/) { loans::close(memory); };
    allocator.context = this;
    check(tercet_native_scope_begin(stream, &allocator, device));
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  ~Visit() {
    tercet_native_scope_end();
    loans::collect();
  }

  // The host's own exception says more than the library's "no memory".
  void rethrow_refusal() const {
    if (refusal_) std::rethrow_exception(refusal_);
  }

 private:
  void* borrow(std::size_t bytes) noexcept {
    const WithGil held;
    try {
      loans::collect();  // So that the host can hand out the same scratch again.
      refusal_ = nullptr;
      const nb::object owner = allocate_(bytes);
      void* const memory = pointer_at(nb::cast<std::int64_t>(owner.attr("data_ptr")()));
      if (memory != nullptr) loans::open(memory, owner);
      return memory;
    } catch (const std::exception&) {
      refusal_ = std::current_exception();
      return nullptr;
    }
  }

  nb::handle allocate_;
  std::exception_ptr refusal_;
};

// From (address, shape, strides, dtype, device). The host keeps the memory for the call, and orders
// its reuse by the stream, so there is no deleter to wait for.
nb::object view_of(nb::handle description) {
  const nb::tuple parts(description);
  Call call(kName, parts);
  void* const memory = pointer_at(call.integer("address"));
  const auto [shape, ndim] = call.integers("shape");
  const auto [strides, stride_count] = call.integers("strides");
  if (stride_count != ndim) call.fail(ErrorKind::value, "each axis needs one stride");
  const tercet_dtype dtype = call.dtype();
  auto options = defaults(tercet_pointer_options_init);
  options.device = call.device();
  options.strides = strides;
  options.read_only = true;
  Handle array;
  check(tercet_from_pointer(memory, shape, ndim, dtype, &options, array.address()));
  return to_python(std::move(array));
}

nb::object owner_of(Handle& array, bool read_only) {
  void* memory = nullptr;
  std::size_t byte_offset = 0;
  check(tercet_native_handle(array.address(), read_only, &memory, &byte_offset));
  return loans::claim(memory);
}

// To (owner, shape, dtype's code), where the owner's memory starts with the elements in row-major
// order and belongs to no other result. An empty array has no owner.
nb::object hand_over(Call& call, nb::handle result) {
  if (result.is_none()) return nb::none();
  Handle array;
  check(tercet_ascontiguousarray(call.array("a result", result), array.address()));
  nb::object owner = nb::none();
  if (info_of(array.get()).size > 0) owner = owner_of(array, true);
  if (!owner) {
    // It is a part of a buffer. Asking to write to an array that is shared moves it to a copy.
    const Handle sharer = array;
    owner = owner_of(array, false);
  }
  if (!owner) call.fail(ErrorKind::value, "a result shows the memory of an argument");
  const tercet_array_info info = info_of(array.get());
  return nb::make_tuple(owner, to_tuple(std::span(info.shape, info.ndim)), info.dtype);
}

// No array outlives this, so none remembers the host's stream when the visit ends.
nb::object call_on_views(nb::handle function, nb::handle descriptions, nb::handle options) {
  nb::list arguments;
  for (const nb::handle description : descriptions) arguments.append(view_of(description));
  arguments.extend(options);
  nb::object returned = function(*arguments);
  if (!nb::isinstance<nb::tuple>(returned)) returned = nb::make_tuple(returned);
  const auto results = nb::borrow<nb::tuple>(returned);
  Call call(kName, results);
  nb::list handed;
  for (const nb::handle result : results) handed.append(hand_over(call, result));
  return handed;
}

nb::object call_as_guest(Call& call) {
  const tercet_device* device = call.device();
  void* const stream = pointer_at(call.integer("stream"));
  Visit visit(device, stream, call.object());
  const nb::handle function = call.object();
  const nb::handle descriptions = call.object();
  try {
    return call_on_views(function, descriptions, call.object());
  } catch (const std::exception&) {
    visit.rethrow_refusal();
    throw;
  }
}

}  // namespace

void define_guest(nb::module_& module) { define(module, {{kName, call_as_guest}}); }

}  // namespace tercet::python

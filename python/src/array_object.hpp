// The part of tercet.Array that holds a C handle.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "gil.hpp"
#include "tercet/base.hpp"
#include "tercet/c/array.h"

namespace tercet::python {

namespace nb = nanobind;

using Handle = detail::Reference<tercet_array, tercet_array_retain, tercet_array_release>;

// A write may replace the handle, and runs without the GIL. So every reader takes a reference of
// its own, under a lock. The library sees that reference, and leaves the reader's values alone.
class ArrayObject {
 public:
  explicit ArrayObject(Handle handle) : handle_(std::move(handle)) {}

  // Null if it is some other object.
  static ArrayObject* from(nb::handle object);

  Handle snapshot() const;

  // Runs change(handle), without the GIL and while no other thread can take the handle.
  template <class Change>
  void write(Change change) {
    const WithoutGil released;
    const std::scoped_lock lock(mutex_);
    change(handle_);
  }

 private:
  mutable std::mutex mutex_;  // Nobody waits for it while holding the GIL.
  Handle handle_;
};

// Names the Python subclass of which all results are instances.
void set_array_type(nb::handle type);

nb::object to_python(Handle handle);
nb::object to_tuple(std::span<const std::int64_t> values);

// Takes over the handles.
nb::object to_tuple(std::span<tercet_array* const> handles);

inline tercet_array_info info_of(const tercet_array* x) {
  return detail::query(tercet_array_get_info, x);
}

inline nb::str id_of(const tercet_device* device) {
  return nb::str(detail::query(tercet_device_get_info, device).id);
}

}  // namespace tercet::python

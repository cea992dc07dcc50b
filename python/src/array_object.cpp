#include "array_object.hpp"

#include <new>
#include <vector>

namespace tercet::python {
namespace {

nb::handle array_type;  // Never released, since arrays may outlive the module.

}  // namespace

ArrayObject* ArrayObject::from(nb::handle object) {
  const bool is_array = object.type().is(array_type) || nb::isinstance<ArrayObject>(object);
  return is_array && nb::inst_ready(object) ? nb::inst_ptr<ArrayObject>(object) : nullptr;
}

Handle ArrayObject::snapshot() const {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) return handle_;
  const WithoutGil released;
  const std::scoped_lock lock(mutex_);
  return handle_;
}

void set_array_type(nb::handle type) {
  if (!type.is_type() || PyObject_IsSubclass(type.ptr(), nb::type<ArrayObject>().ptr()) != 1) {
    throw Error(ErrorKind::type, "the array type must derive from ArrayBase");
  }
  array_type = type.inc_ref();
}

nb::object to_python(Handle handle) {
  nb::object object = nb::inst_alloc(array_type ? array_type : nb::type<ArrayObject>());
  new (nb::inst_ptr<ArrayObject>(object)) ArrayObject(std::move(handle));
  nb::inst_mark_ready(object);
  return object;
}

nb::object to_tuple(std::span<const std::int64_t> values) {
  nb::list items;
  for (const std::int64_t value : values) items.append(value);
  return nb::tuple(items);
}

nb::object to_tuple(std::span<tercet_array* const> handles) {
  std::vector<Handle> owned(handles.begin(), handles.end());
  nb::list items;
  for (Handle& handle : owned) items.append(to_python(std::move(handle)));
  return nb::tuple(items);
}

}  // namespace tercet::python

#include "call.hpp"

#include <algorithm>
#include <cstring>

namespace tercet::python {
namespace {

// No list of axes or extents is nearly as long. The library gives the exact limit.
constexpr Py_ssize_t kLongestList = 1024;

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

// Negative if it is not a sequence. A 0-d array has no length, so it counts as a number.
Py_ssize_t length_of(nb::handle value) {
  if (!PySequence_Check(value.ptr()) || PyUnicode_Check(value.ptr())) return -1;
  const Py_ssize_t length = PySequence_Size(value.ptr());
  if (length < 0) PyErr_Clear();
  return length;
}

nb::object item_of(nb::handle sequence, Py_ssize_t at) {
  return checked(PySequence_GetItem(sequence.ptr(), at));
}

// A NumPy scalar or a 0-d array becomes the Python number that it holds.
nb::object plain_number(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object)) {
    return nb::borrow(value);
  }
  const bool has_one = nb::getattr(value, "ndim", nb::none()).equal(nb::int_(0));
  return has_one && nb::hasattr(value, "item") ? value.attr("item")() : nb::borrow(value);
}

// TERCET_AUTO_DTYPE if it is not a tercet.DType.
tercet_dtype code_of(nb::handle dtype) {
  tercet_dtype code = TERCET_AUTO_DTYPE;
  nb::try_cast(nb::getattr(dtype, "_tercet_code", nb::none()), code);
  return code;
}

}  // namespace

void Call::fail(ErrorKind kind, const std::string& message) const {
  throw Error(kind, function_ + (": " + message));
}

void Call::reject(const char* name, const char* expected, nb::handle value) const {
  fail(ErrorKind::type,
       std::string(name) + " must be " + expected + ", not " + nb::inst_name(value).c_str());
}

nb::handle Call::object() {
  if (position_ == arguments_.size()) fail(ErrorKind::type, "an argument is missing");
  return arguments_[position_++];
}

bool Call::skip_none() {
  if (object().is_none()) return true;
  --position_;
  return false;
}

const tercet_array* Call::keep(Handle handle) {
  const bool fits = handle_count_ < first_handles_.size();
  Handle& place = fits ? first_handles_[handle_count_++] : more_handles_.emplace_back();
  place = std::move(handle);
  return place.get();
}

const tercet_array* Call::array(const char* name, nb::handle value) {
  const ArrayObject* array = ArrayObject::from(value);
  if (array == nullptr) reject(name, "a Tercet array", value);
  return keep(array->snapshot());
}

const tercet_array* Call::optional_array(const char* name) {
  return skip_none() ? nullptr : array(name);
}

const tercet_array* Call::operand(const char* name) {
  const nb::handle value = object();
  if (ArrayObject::from(value) != nullptr) return array(name, value);
  Handle wrapped;
  check(tercet_wrap_scalar(scalar(name, value, "a Tercet array or a number"), wrapped.address()));
  return keep(std::move(wrapped));
}

List<const tercet_array*> Call::arrays(const char* name) {
  const nb::handle value = object();
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) {
    reject(name, "a tuple or list of Tercet arrays", value);
  }
  std::vector<const tercet_array*>& list = array_lists_.emplace_front();
  const std::string each = std::string("each of ") + name;
  for (const nb::handle item : nb::tuple(value)) list.push_back(array(each.c_str(), item));
  return {list.data(), static_cast<std::int32_t>(list.size())};
}

ArrayObject& Call::destination(const char* name) {
  const nb::handle value = object();
  ArrayObject* array = ArrayObject::from(value);
  if (array == nullptr) reject(name, "a Tercet array", value);
  return *array;
}

bool Call::has_floating_argument() const {
  return std::ranges::any_of(arguments_, [](nb::handle argument) {
    const ArrayObject* array = ArrayObject::from(argument);
    const tercet_dtype dtype = array ? info_of(array->snapshot().get()).dtype : code_of(argument);
    return dtype >= TERCET_FLOAT16;
  });
}

tercet_scalar Call::integer_scalar(const char* name, nb::handle value) const {
  tercet_scalar result{};
  if (std::uint64_t bits = 0; nb::try_cast(value, result.integer)) {
    result.dtype = PyBool_Check(value.ptr()) ? TERCET_BOOL : TERCET_INT64;
  } else if (nb::try_cast(value, bits)) {
    result.dtype = TERCET_UINT64;
    result.integer = static_cast<std::int64_t>(bits);
  } else if (has_floating_argument() && nb::try_cast(value, result.real)) {
    result.dtype = TERCET_FLOAT64;
  } else {
    fail(ErrorKind::value, std::string(name) + " does not fit in 64 bits");
  }
  return result;
}

tercet_scalar Call::scalar(const char* name, nb::handle value, const char* expected) const {
  const nb::object number = plain_number(value);
  if (PyLong_Check(number.ptr())) return integer_scalar(name, number);
  tercet_scalar result{};
  if (PyFloat_Check(number.ptr())) {
    result.dtype = TERCET_FLOAT64;
    result.real = PyFloat_AsDouble(number.ptr());
  } else if (PyComplex_Check(number.ptr())) {
    result.dtype = TERCET_COMPLEX128;
    result.real = PyComplex_RealAsDouble(number.ptr());
    result.imaginary = PyComplex_ImagAsDouble(number.ptr());
  } else {
    reject(name, expected, value);
  }
  return result;
}

std::int64_t Call::integer(const char* name, nb::handle value, const char* expected) const {
  if (!PyIndex_Check(value.ptr())) reject(name, expected, value);
  int overflow = 0;
  const std::int64_t result = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (result == -1 && PyErr_Occurred()) throw nb::python_error();
  if (overflow != 0 || result == TERCET_NONE) {
    fail(ErrorKind::value, std::string(name) + " does not fit in 64 bits");
  }
  return result;
}

std::int32_t Call::small_integer(const char* name) {
  const std::int64_t value = integer(name);
  if (!std::in_range<std::int32_t>(value)) {
    fail(ErrorKind::value, std::string(name) + " does not fit in 32 bits");
  }
  return static_cast<std::int32_t>(value);
}

std::int64_t Call::optional_integer(const char* name) {
  return skip_none() ? TERCET_NONE : integer(name, object(), "an integer or None");
}

List<std::int64_t> Call::integers(const char* name) {
  constexpr const char* kExpected = "an integer or a sequence of integers";
  const nb::handle value = object();
  const Py_ssize_t length = length_of(value);
  if (length > kLongestList) fail(ErrorKind::value, std::string(name) + " has too many entries");
  std::vector<std::int64_t>& list = integer_lists_.emplace_front();
  if (length < 0) list.push_back(integer(name, value, kExpected));
  for (Py_ssize_t at = 0; at < length; ++at) {
    list.push_back(integer(name, item_of(value, at), kExpected));
  }
  return {list.data(), static_cast<std::int32_t>(list.size())};
}

tercet_axes Call::axes(const char* name) {
  if (skip_none()) return {nullptr, TERCET_NONE};
  const auto [values, count] = integers(name);
  return {values, count};
}

std::uint64_t Call::seed(const char* expected) {
  const nb::handle value = object();
  if (!PyIndex_Check(value.ptr())) reject("seed", expected, value);
  std::uint64_t result = 0;
  if (!nb::try_cast(value, result)) fail(ErrorKind::value, "seed must be from 0 to 2**64 - 1");
  return result;
}

double Call::real(const char* name) {
  const nb::handle value = object();
  double result = 0;
  if (!nb::try_cast(value, result)) reject(name, "a real number", value);
  return result;
}

tercet_flag Call::flag(const char* name) {
  const nb::handle value = object();
  if (PyBool_Check(value.ptr())) return value.is(Py_True);
  const nb::object number = plain_number(value);
  if (!PyLong_Check(number.ptr())) reject(name, "a bool", value);
  return static_cast<bool>(nb::bool_(number));
}

// The two items of a sequence; anything else, twice.
std::array<nb::object, 2> Call::pair(const char* name, nb::handle value,
                                     const char* expected) const {
  const Py_ssize_t length = length_of(value);
  if (length < 0) return {nb::borrow(value), nb::borrow(value)};
  if (length != 2) {
    fail(ErrorKind::value, std::string(name) + " must be " + expected + ", not a sequence of " +
                               std::to_string(length));
  }
  return {item_of(value, 0), item_of(value, 1)};
}

tercet_size2 Call::size(const char* name) {
  constexpr const char* kExpected = "an integer or (height, width)";
  const nb::handle value = object();
  if (PyLong_Check(value.ptr())) {
    const std::int64_t side = integer(name, value, kExpected);
    return {side, side};
  }
  const auto [height, width] = pair(name, value, kExpected);
  return {integer(name, height, kExpected), integer(name, width, kExpected)};
}

tercet_padding Call::padding(const char* name) {
  constexpr const char* kExpected = "an integer, (height, width) or ((top, bottom), (left, right))";
  const nb::handle value = object();
  if (PyLong_Check(value.ptr())) {
    const std::int64_t width = integer(name, value, kExpected);
    return {width, width, width, width};
  }
  const auto [rows, columns] = pair(name, value, kExpected);
  const auto [top, bottom] = pair(name, rows, kExpected);
  const auto [left, right] = pair(name, columns, kExpected);
  return {integer(name, top, kExpected), integer(name, bottom, kExpected),
          integer(name, left, kExpected), integer(name, right, kExpected)};
}

const char* Call::keep(const char* name, nb::object bytes) {
  const char* characters = PyBytes_AsString(bytes.ptr());
  if (std::cmp_not_equal(std::strlen(characters), PyBytes_Size(bytes.ptr()))) {
    fail(ErrorKind::value, std::string(name) + " holds a null character");
  }
  strings_.push_back(std::move(bytes));
  return characters;
}

const char* Call::text(const char* name, nb::handle value) {
  if (!PyUnicode_Check(value.ptr())) reject(name, "a string", value);
  return keep(name, checked(PyUnicode_AsUTF8String(value.ptr())));
}

const char* Call::path(const char* name) {
  const nb::handle value = object();
  if (!PyUnicode_Check(value.ptr()) && !PyBytes_Check(value.ptr()) &&
      !nb::hasattr(value, "__fspath__")) {
    reject(name, "a string or a path object", value);
  }
  const nb::object path = checked(PyOS_FSPath(value.ptr()));
  return keep(name,
              PyBytes_Check(path.ptr()) ? path : checked(PyUnicode_EncodeFSDefault(path.ptr())));
}

std::int32_t Call::choice(const char* name, std::initializer_list<std::string_view> choices) {
  const std::string given = text(name, object());
  const auto* found = std::ranges::find(choices, given);
  if (found != choices.end()) return static_cast<std::int32_t>(found - choices.begin());
  std::string message = std::string(name) + " must be";
  for (const std::string_view& each : choices) {
    if (&each != choices.begin()) message += &each + 1 == choices.end() ? " or" : ",";
    message.append(" '").append(each).append("'");
  }
  fail(ErrorKind::value, message + ", not '" + given + "'");
}

tercet_dtype Call::dtype(const char* name) {
  if (skip_none()) return TERCET_AUTO_DTYPE;
  const nb::handle value = object();
  const tercet_dtype code = code_of(value);
  if (code == TERCET_AUTO_DTYPE) reject(name, "a Tercet dtype, such as tercet.float32", value);
  return code;
}

const tercet_device* Call::device() {
  if (skip_none()) return nullptr;
  const nb::handle value = object();
  const nb::object id = nb::getattr(value, "_tercet_id", value);
  if (!PyUnicode_Check(id.ptr())) reject("device", "a Device or a string such as 'cuda'", value);
  const tercet_device* device = nullptr;
  invoke(tercet_device_find, text("device", id), &device);
  return device;
}

}  // namespace tercet::python

// New arrays whose values follow from a rule.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/create.h"
#include "tercet/scalar.hpp"

namespace tercet {

inline Array ones(const Shape& shape, std::optional<DType> dtype = {}, Device device = {}) {
  return detail::make_array(tercet_ones, shape.data(), detail::length(shape),
                            detail::dtype_or_auto(dtype), device.handle());
}

/// Without a dtype, the kind of the value picks bool, int64, uint64, float32 or complex64.
inline Array full(const Shape& shape, Scalar fill_value, std::optional<DType> dtype = {},
                  Device device = {}) {
  return detail::make_array(tercet_full, shape.data(), detail::length(shape), fill_value.raw(),
                            detail::dtype_or_auto(dtype), device.handle());
}

/// What is not given is taken from the array.
struct LikeOptions {
  std::optional<DType> dtype = std::nullopt;
  std::optional<Device> device = std::nullopt;
};

namespace detail {

template <class Function, class... Arguments>
Array make_like(Function function, const LikeOptions& options, Arguments... arguments) {
  return make_array(function, arguments..., dtype_or_auto(options.dtype),
                    options.device ? options.device->handle() : nullptr);
}

}  // namespace detail

inline Array empty_like(const Array& x, const LikeOptions& options = {}) {
  return detail::make_like(tercet_empty_like, options, x.handle());
}

inline Array zeros_like(const Array& x, const LikeOptions& options = {}) {
  return detail::make_like(tercet_zeros_like, options, x.handle());
}

inline Array ones_like(const Array& x, const LikeOptions& options = {}) {
  return detail::make_like(tercet_ones_like, options, x.handle());
}

inline Array full_like(const Array& x, Scalar fill_value, const LikeOptions& options = {}) {
  return detail::make_like(tercet_full_like, options, x.handle(), fill_value.raw());
}

struct ArangeOptions {
  Scalar step = 1;
  std::optional<DType> dtype = std::nullopt;  ///< int64 for integers, else float32.
  Device device = {};
};

/// start, start + step and so on, short of stop.
inline Array arange(Scalar start, Scalar stop, const ArangeOptions& options = {}) {
  return detail::make_array(tercet_arange, start.raw(), stop.raw(), options.step.raw(),
                            detail::dtype_or_auto(options.dtype), options.device.handle());
}

inline Array arange(Scalar stop, const ArangeOptions& options = {}) {
  return arange(0, stop, options);
}

struct LinspaceOptions {
  bool endpoint = true;                       ///< Whether the last number is stop.
  std::optional<DType> dtype = std::nullopt;  ///< float32 or complex64.
  Device device = {};
};

/// `num` evenly spaced numbers from start on.
inline Array linspace(Scalar start, Scalar stop, std::int64_t num,
                      const LinspaceOptions& options = {}) {
  return detail::make_array(tercet_linspace, start.raw(), stop.raw(), num, options.endpoint,
                            detail::dtype_or_auto(options.dtype), options.device.handle());
}

struct EyeOptions {
  std::int64_t k = 0;                         ///< The diagonal starts at column k of the first row.
  std::optional<DType> dtype = std::nullopt;  ///< float32.
  Device device = {};
};

/// Ones on a diagonal.
inline Array eye(std::int64_t n_rows, std::int64_t n_cols, const EyeOptions& options = {}) {
  return detail::make_array(tercet_eye, n_rows, n_cols, options.k,
                            detail::dtype_or_auto(options.dtype), options.device.handle());
}

inline Array eye(std::int64_t n_rows, const EyeOptions& options = {}) {
  return eye(n_rows, n_rows, options);
}

/// The matrices of [..., M, N], with zeros above diagonal k.
inline Array tril(const Array& x, std::int64_t k = 0) {
  return detail::make_array(tercet_tril, x.handle(), k);
}

/// The same, with zeros below it.
inline Array triu(const Array& x, std::int64_t k = 0) {
  return detail::make_array(tercet_triu, x.handle(), k);
}

enum class Indexing : std::int32_t {
  xy = TERCET_INDEXING_XY,  ///< The first vector runs along axis 1, and the second along axis 0.
  ij = TERCET_INDEXING_IJ,  ///< Vector i runs along axis i.
};

/// Views, each of which repeats one vector over the grid that all of them span.
inline std::vector<Array> meshgrid(const std::vector<Array>& arrays,
                                   Indexing indexing = Indexing::xy) {
  return detail::make_list(arrays.size(), tercet_meshgrid, detail::handles(arrays).data(),
                           std::ssize(arrays), static_cast<tercet_indexing>(indexing));
}

}  // namespace tercet

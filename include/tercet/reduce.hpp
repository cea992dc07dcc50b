// Reductions, over all axes unless some are given. With keepdims, those stay with an extent of 1.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/reduce.h"
#include "tercet/size.hpp"

namespace tercet {

struct ReduceOptions {
  detail::ByName by_name = {};
  Axes axis = {};
  bool keepdims = false;
};

struct SumOptions {
  detail::ByName by_name = {};
  Axes axis = {};
  std::optional<DType> dtype = std::nullopt;  ///< If not given, integers widen to 64 bits.
  bool keepdims = false;
};

struct VarOptions {
  detail::ByName by_name = {};
  Axes axis = {};
  double correction = 0;  ///< The divisor is the number of elements less this.
  bool keepdims = false;
};

struct ArgmaxOptions {
  detail::ByName by_name = {};
  std::optional<std::int64_t> axis = std::nullopt;  ///< If not given, x is flattened.
  bool keepdims = false;
};

namespace detail {

inline tercet_reduce_options reduction_options(const ReduceOptions& options) {
  tercet_reduce_options raw = defaults(tercet_reduce_options_init);
  raw.axis = options.axis.raw();
  return raw;
}

inline tercet_sum_options reduction_options(const SumOptions& options) {
  tercet_sum_options raw = defaults(tercet_sum_options_init);
  raw.axis = options.axis.raw();
  raw.dtype = dtype_or_auto(options.dtype);
  return raw;
}

inline tercet_var_options reduction_options(const VarOptions& options) {
  tercet_var_options raw = defaults(tercet_var_options_init);
  raw.axis = options.axis.raw();
  raw.correction = options.correction;
  return raw;
}

inline tercet_argmax_options reduction_options(const ArgmaxOptions& options) {
  tercet_argmax_options raw = defaults(tercet_argmax_options_init);
  raw.axis = or_none(options.axis);
  return raw;
}

template <class Function, class Options>
Array reduce(Function function, const Array& x, const Options& options) {
  auto raw = reduction_options(options);
  raw.keepdims = options.keepdims;
  return make_array(function, x.handle(), &raw);
}

}  // namespace detail

inline Array sum(const Array& x, const SumOptions& options = {}) {
  return detail::reduce(tercet_sum, x, options);
}

inline Array prod(const Array& x, const SumOptions& options = {}) {
  return detail::reduce(tercet_prod, x, options);
}

inline Array mean(const Array& x, const ReduceOptions& options = {}) {
  return detail::reduce(tercet_mean, x, options);
}

inline Array var(const Array& x, const VarOptions& options = {}) {
  return detail::reduce(tercet_var, x, options);
}

inline Array std(const Array& x, const VarOptions& options = {}) {
  return detail::reduce(tercet_std, x, options);
}

/// Any NaN gives NaN, and -0 is less than 0.
inline Array min(const Array& x, const ReduceOptions& options = {}) {
  return detail::reduce(tercet_min, x, options);
}

/// Any NaN gives NaN, and 0 is greater than -0.
inline Array max(const Array& x, const ReduceOptions& options = {}) {
  return detail::reduce(tercet_max, x, options);
}

/// The position of the first NaN, or else of the first minimum.
inline Array argmin(const Array& x, const ArgmaxOptions& options = {}) {
  return detail::reduce(tercet_argmin, x, options);
}

/// The position of the first NaN, or else of the first maximum.
inline Array argmax(const Array& x, const ArgmaxOptions& options = {}) {
  return detail::reduce(tercet_argmax, x, options);
}

inline Array any(const Array& x, const ReduceOptions& options = {}) {
  return detail::reduce(tercet_any, x, options);
}

inline Array all(const Array& x, const ReduceOptions& options = {}) {
  return detail::reduce(tercet_all, x, options);
}

inline Array count_nonzero(const Array& x, const ReduceOptions& options = {}) {
  return detail::reduce(tercet_count_nonzero, x, options);
}

}  // namespace tercet

// Conversion of a short run of elements.
#if defined(TERCET_CPU_CONVERT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_CONVERT_INL
#undef TERCET_CPU_CONVERT_INL
#else
#define TERCET_CPU_CONVERT_INL
#endif

#include <hwy/highway.h>

#include "base/dtype.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kLongestConversion = 1024;

using Converter = void (*)(const void* from, void* to, int count);

struct Route {
  Converter first = nullptr;
  Converter second = nullptr;  // Null where one step does it.

  void operator()(const void* from, void* to, int count) const;
};

Route route_between(DType from, DType to);

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

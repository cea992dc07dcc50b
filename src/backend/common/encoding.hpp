#pragma once

#include "backend/portable/convert.h"
#include "base/dtype.hpp"

namespace tercet::impl {

// How backend/portable/convert.h names a dtype, beside its size.
constexpr int encoding_of(DType dtype) {
  switch (about(dtype).kind) {
    case kBoolean: return kAsBool;
    case kSigned: return kAsSigned;
    case kUnsigned: return kAsUnsigned;
    case kComplex: return kAsComplex;
    default: return dtype == DType::bfloat16 ? kAsBFloat : kAsFloat;
  }
}

}  // namespace tercet::impl

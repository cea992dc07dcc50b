#pragma once

#include <string>

#include "backend/common/fold.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

inline const char* name_of_state(const Fold& fold) {
  if (fold.term == kTermMatch) return "FOLD_MATCHES";
  if (fold.is_maximum()) return fold.has_positions() ? "FOLD_RANKS" : "FOLD_KEYS";
  if (is(fold.state, kFloating)) return is(fold.state, kReal) ? "FOLD_REALS" : "FOLD_PAIRS";
  return "FOLD_INTEGERS";
}

// Chooses the types of fold.h.
inline std::string define_fold(const Fold& fold, DType element) {
  std::string defines = define(name_of_state(fold), 1) + define_word("Word", element) +
                        define("KEY", size_of(element) < 8 ? "uint" : "ulong");
  if (is(fold.state, kFloating)) defines += define_element(part_of(fold.state));
  if (is(fold.state, kComplex) && is(element, kComplex)) {
    defines += define("HAS_COMPLEX_ELEMENTS", 1);
  }
  return defines;
}

}  // namespace tercet::impl::opencl

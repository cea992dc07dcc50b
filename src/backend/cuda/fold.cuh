// The states of reductions and scans, and what kernels do with them. Elements are read as a Word of
// their size.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backend/common/fold.hpp"

namespace tercet::impl::cuda {

template <class Word>
using KeyFor = std::conditional_t<sizeof(Word) == 8, std::uint64_t, std::uint32_t>;

template <class Bits, class Value>
struct Folding {
  using Word = Bits;
  using State = Value;

  // Reads nothing unless the term needs a center.
  __device__ static State center_at(const FoldRule&, const void*, std::int64_t) { return {}; }
};

template <class Word>
struct Integers : Folding<Word, std::uint64_t> {
  using State = std::uint64_t;

  __device__ static State identity(const FoldRule& rule) { return rule.is_product ? 1 : 0; }
  __device__ static State term(const FoldRule& rule, Word word, State, std::int64_t) {
    return integer_term(rule, word);
  }
  __device__ static State combine(const FoldRule& rule, State a, State b) {
    return combine_integers(rule, a, b);
  }
  __device__ static void store(const FoldRule& rule, void* results, std::int64_t at, State state) {
    store_bits(rule, results, at, finish_integer(rule, state));
  }
};

template <class Word, class Real>
struct Reals : Folding<Word, Real> {
  __device__ static Real identity(const FoldRule&) { return -0.f; }
  __device__ static Real term(const FoldRule& rule, Word word, Real, std::int64_t) {
    return deviation_of(rule, word, sizeof word, Real{});
  }
  __device__ static Real combine(const FoldRule&, Real a, Real b) { return a + b; }
  __device__ static void store(const FoldRule& rule, void* results, std::int64_t at, Real state) {
    store_rounded(rule, results, at, finish_real(rule, state));
  }
};

// A complex element is read as a pair.
template <class Word, class Real>
struct Pairs : Folding<Word, RealPair<Real>> {
  using State = RealPair<Real>;
  static constexpr bool kHasComplexElements = std::is_same_v<Word, State>;

  __device__ static State identity(const FoldRule& rule) {
    return rule.is_product ? State{1.f, 0.f} : State{-0.f, -0.f};
  }
  __device__ static State center_at(const FoldRule& rule, const void* centers, std::int64_t at) {
    if (!has_centered_terms(rule)) return {};
    if constexpr (kHasComplexElements) {
      return static_cast<const State*>(centers)[at];
    } else {
      return {static_cast<const Real*>(centers)[at], 0};
    }
  }
  __device__ static State term(const FoldRule& rule, Word word, State center, std::int64_t) {
    if constexpr (kHasComplexElements) {
      return complex_term(rule, word, center);
    } else {
      return real_pair_term(rule, deviation_of(rule, word, sizeof word, Real{}), center.first);
    }
  }
  __device__ static State combine(const FoldRule& rule, State a, State b) {
    return combine_pairs(rule, a, b);
  }
  __device__ static void store(const FoldRule& rule, void* results, std::int64_t at, State state) {
    store_pair(rule, results, at, state);
  }
};

template <class Word, class State>
struct Maxima : Folding<Word, State> {
  __device__ static State identity(const FoldRule&) { return 0; }
  __device__ static State combine(const FoldRule&, State a, State b) { return a > b ? a : b; }
};

template <class Word>
struct Keys : Maxima<Word, KeyFor<Word>> {
  using State = KeyFor<Word>;

  __device__ static State term(const FoldRule& rule, Word word, State, std::int64_t) {
    return order_key<State>(rule, word);
  }
  __device__ static void store(const FoldRule& rule, void* results, std::int64_t at, State state) {
    store_bits(rule, results, at, finish_key(rule, state));
  }
};

template <class Word, bool matches>
struct Positions : Maxima<Word, std::uint64_t> {
  using State = std::uint64_t;
  using Key = KeyFor<Word>;

  __device__ static State center_at(const FoldRule&, const void* centers, std::int64_t at) {
    return matches ? static_cast<const Word*>(centers)[at] : 0;
  }
  __device__ static State term(const FoldRule& rule, Word word, State center,
                               std::int64_t position) {
    return matches ? match_term<Key>(rule, word, static_cast<Key>(center), position)
                   : rank_term<Key>(rule, word, sizeof word, position);
  }
  __device__ static void store(const FoldRule& rule, void* results, std::int64_t at, State state) {
    static_cast<State*>(results)[at] =
        rule.finish == kFinishPosition ? position_in(rule, state) : state;
  }
};

// For elements of up to eight bytes.
template <class Body>
void visit_bits(DType dtype, const Body& body) {
  visit_word(dtype, [&]<class Word>() {
    if constexpr (std::is_integral_v<Word>) body.template operator()<Word>();
  });
}

// Calls body.operator()<F>() with the folding of a sum or a product.
template <class Body>
void visit_arithmetic(const Fold& fold, DType element, const Body& body) {
  if (fold.term == kTermFactor) {  // The elements are floats of the state's precision, or halves.
    if (size_of(element) == 2) return body.template operator()<Pairs<std::uint16_t, float>>();
    if (size_of(element) == 4) return body.template operator()<Pairs<std::uint32_t, float>>();
    return body.template operator()<Pairs<std::uint64_t, double>>();
  }
  if (fold.state == DType::complex64)
    return body.template operator()<Pairs<RealPair<float>, float>>();
  if (fold.state == DType::complex128) {
    return body.template operator()<Pairs<RealPair<double>, double>>();
  }
  visit_bits(element, [&]<class Word>() {
    if (fold.state == DType::float32) return body.template operator()<Reals<Word, float>>();
    if (fold.state == DType::float64) return body.template operator()<Reals<Word, double>>();
    body.template operator()<Integers<Word>>();
  });
}

// The same for any fold.
template <class Body>
void visit_folding(const Fold& fold, DType element, const Body& body) {
  const bool is_centered = fold.term == kTermOffset || fold.term == kTermDeviation;
  const bool has_real_moments = is_centered && !is(element, kComplex);
  if (!fold.is_maximum() && !has_real_moments) return visit_arithmetic(fold, element, body);
  visit_bits(element, [&]<class Word>() {
    // Eight bytes leave no room for a rank, and no run of narrow elements is too long for one.
    if (fold.term == kTermRank)
      return body.template operator()<Positions<Word, sizeof(Word) == 8>>();
    if (fold.term == kTermMatch)
      return body.template operator()<Positions<Word, sizeof(Word) >= 4>>();
    if (fold.is_maximum()) return body.template operator()<Keys<Word>>();
    // Only four bytes may stand for either precision.
    using Narrowest = std::conditional_t<sizeof(Word) <= 4, float, double>;
    using Widest = std::conditional_t<sizeof(Word) >= 4, double, float>;
    if (fold.state == DType::complex64) return body.template operator()<Pairs<Word, Narrowest>>();
    body.template operator()<Pairs<Word, Widest>>();
  });
}

}  // namespace tercet::impl::cuda

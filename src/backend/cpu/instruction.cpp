// The loop of each instruction. For the exact ones, the compiler vectorises the very code that GPUs
// get as source. The library's functions come from math-inl.hpp.
#define HWY_TARGET_INCLUDE "backend/cpu/instruction.cpp"
#include <hwy/foreach_target.h>

#include <cmath>
#include <cstring>
#include <type_traits>

#include "backend/cpu/instruction-inl.hpp"
#include "backend/cpu/math-inl.hpp"
#include "backend/portable/power.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

using std::copysign;
using std::trunc;

template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, hwy::MakeUnsigned<T>, T>;

template <class T, class Result, Result (*compute)(T, T, IndexFor<T>)>
void run_exact(const void* first, const void* second, const void* third, void* result, int count) {
  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(second);
  const auto* c = static_cast<const IndexFor<T>*>(third);
  auto* to = static_cast<Result*>(result);
  const int whole = count & -kRunStep;  // No change, but now the compiler knows.
#pragma omp simd
  for (int i = 0; i < whole; ++i) to[i] = compute(a[i], b[i], c[i]);
}

template <class T>
struct Exact {
  using W = Wrapping<T>;
  using Truth = IndexFor<T>;

#define TERCET_ROW(name, arity, kinds, Result, code)                                  \
  static HWY_INLINE Result compute_##name([[maybe_unused]] T a, [[maybe_unused]] T b, \
                                          [[maybe_unused]] Truth c) {                 \
    return code;                                                                      \
  }
  TERCET_EXACT_INSTRUCTIONS(TERCET_ROW)
#undef TERCET_ROW

  // No processor divides vectors of integers, but doubles do it exactly for 32 bits.
  static HWY_INLINE T divide_in_double(T a, T b, Truth /*unused*/) {
    return static_cast<T>(static_cast<double>(a) / b);
  }

  static Loop find(Opcode opcode) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {
      if (opcode == Opcode::divide) return run_exact<T, T, divide_in_double>;
    }
#define TERCET_ROW(name, arity, kinds, Result, code)                         \
  if constexpr (is(kDTypeOf<T>, kinds)) {                                    \
    if (opcode == Opcode::name) return run_exact<T, Result, compute_##name>; \
  }
    TERCET_EXACT_INSTRUCTIONS(TERCET_ROW)
#undef TERCET_ROW
    return nullptr;
  }
};

template <class T>
struct Library {
  using Attempt = typename VectorMath<T>::Attempt;
  using ScalarFunction = T (*)(T, T);

  static HWY_NOINLINE void redo(const Attempt& attempt, ScalarFunction function, const T* a,
                                const T* b, T* to) {
    std::array<T, kLanes<T>> holds;
    store(hn::IfThenElseZero(attempt.holds, splat(T{1})), holds.data());
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      if (holds[lane] == 0) to[lane] = function(a[lane], b[lane]);
    }
  }

  template <auto vector_function, ScalarFunction scalar_function>
  static HWY_FLATTEN void run(const void* first, const void* second, const void* /*third*/,
                              void* result, int count) {
    const auto* a = static_cast<const T*>(first);
    const auto* b = static_cast<const T*>(second);
    auto* to = static_cast<T*>(result);
    for (int at = 0; at < count; at += kLanes<T>) {
      Attempt attempt;
      if constexpr (std::is_invocable_v<decltype(vector_function), Vector<T>>) {
        attempt = vector_function(load(a + at));
      } else {
        attempt = vector_function(load(a + at), load(b + at));
      }
      store(attempt.value, to + at);
      if (HWY_UNLIKELY(!hn::AllTrue(Tag<T>(), attempt.holds))) {
        redo(Attempt(attempt), scalar_function, a + at, b + at, to + at);
      }
    }
  }

#define TERCET_ARGUMENTS_1 a
#define TERCET_ARGUMENTS_2 a, b
#define TERCET_ROW(name, arity) \
  static T scalar_##name(T a, [[maybe_unused]] T b) { return std::name(TERCET_ARGUMENTS_##arity); }
  TERCET_LIBRARY_INSTRUCTIONS(TERCET_ROW)
#undef TERCET_ROW

  static Loop find(Opcode opcode) {
#define TERCET_ROW(name, arity) \
  if (opcode == Opcode::name) return run<VectorMath<T>::name, scalar_##name>;
    TERCET_LIBRARY_INSTRUCTIONS(TERCET_ROW)
#undef TERCET_ROW
    return nullptr;
  }
};

template <class T, int part>
void take_part(const void* first, const void* /*second*/, const void* /*third*/, void* result,
               int count) {
  const int whole = count & -kRunStep;
#pragma omp simd
  for (int i = 0; i < whole; ++i)
    static_cast<T*>(result)[i] = static_cast<const T*>(first)[2 * i + part];
}

template <class T>
void join_parts(const void* first, const void* second, const void* /*third*/, void* result,
                int count) {
  for (int at = 0; at < count; at += kLanes<T>) {
    hn::StoreInterleaved2(load(static_cast<const T*>(first) + at),
                          load(static_cast<const T*>(second) + at), Tag<T>(),
                          static_cast<T*>(result) + 2 * at);
  }
}

template <class Word>
void copy_words(const void* first, const void* /*second*/, const void* /*third*/, void* result,
                int count) {
  std::memcpy(result, first, count * sizeof(Word));
}

template <class T>
Loop real_loop(Opcode opcode) {
  switch (opcode) {
    case Opcode::real_part: return take_part<T, 0>;
    case Opcode::imaginary_part: return take_part<T, 1>;
    case Opcode::make_complex: return join_parts<T>;
    default: return is_from_library(opcode) ? Library<T>::find(opcode) : Exact<T>::find(opcode);
  }
}

}  // namespace

Loop loop_for(Opcode opcode, DType dtype) {
  Loop loop = nullptr;
  if (opcode == Opcode::bit_cast) {
    visit_word(dtype, [&]<class Word>() { loop = copy_words<Word>; });
    return loop;
  }
  switch (part_of(dtype)) {
    case DType::int32: return Exact<std::int32_t>::find(opcode);
    case DType::int64: return Exact<std::int64_t>::find(opcode);
    case DType::uint32: return Exact<std::uint32_t>::find(opcode);
    case DType::uint64: return Exact<std::uint64_t>::find(opcode);
    case DType::float32: return real_loop<float>(opcode);
    default: return real_loop<double>(opcode);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

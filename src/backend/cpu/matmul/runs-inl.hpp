// Products compute in lanes of only four types: uint32, uint64, float and double. This is how runs
// of any dtype and stride get into such lanes, and out again. A complex array is two real ones,
// its parts.
#if defined(TERCET_CPU_MATMUL_RUNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_RUNS_INL
#undef TERCET_CPU_MATMUL_RUNS_INL
#else
#define TERCET_CPU_MATMUL_RUNS_INL
#endif

#include <hwy/aligned_allocator.h>
#include <algorithm>
#include <array>
#include <new>

#include "backend/common/matmul.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/cpu/strided-inl.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

template <class V>
HWY_INLINE V multiply_add(V a, V b, V sum) {
  if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    return a * b + sum;
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

// Aligned for vectors.
template <class Lane>
using Buffer = hwy::AlignedFreeUniquePtr<Lane[]>;  // NOLINT(modernize-avoid-c-arrays)

template <class Lane>
Buffer<Lane> raw_buffer(std::int64_t size) {
  Buffer<Lane> buffer = hwy::AllocateAligned<Lane>(size);
  if (!buffer) throw std::bad_alloc();
  return buffer;
}

template <class Lane>
Buffer<Lane> zeroed_buffer(std::int64_t size) {
  Buffer<Lane> buffer = raw_buffer<Lane>(size);
  std::fill_n(buffer.get(), size, Lane{});
  return buffer;
}

// The size of about equal parts of whole units, which are about `most` at most.
inline int even_part(std::int64_t extent, std::int64_t most, int unit) {
  const std::int64_t parts = divide_up(extent, std::max<std::int64_t>(most, 1));
  return static_cast<int>(round_up(divide_up(extent, parts), unit));
}

template <class T, class Lane>
void widen_run(const void* source, std::int64_t step, Lane* HWY_RESTRICT to, int count) {
  const T* HWY_RESTRICT from = static_cast<const T*>(source);
  if constexpr (std::is_same_v<T, Lane>) {
    gather_run(from, step, to, count);
  } else if constexpr (std::is_integral_v<T>) {
    for (int i = 0; i < count; ++i) to[i] = from[i * step];
  } else {
    for_each_vector<kLanes<Lane>>(0, count, [&](int at, int lanes) {
      if (step == 1) return store_real(load_real(from + at, lanes), to + at, lanes);
      std::array<T, kLanes<Lane>> gathered{};
      for (int i = 0; i < lanes; ++i) gathered[i] = from[(at + i) * step];
      store_real(load_real(gathered.data()), to + at, lanes);
    });
  }
}

template <class T, class Lane>
void narrow_run(const Lane* HWY_RESTRICT from, void* target, std::int64_t step, int count) {
  T* HWY_RESTRICT to = static_cast<T*>(target);
  if constexpr (std::is_arithmetic_v<T>) {
    for (int i = 0; i < count; ++i) to[i * step] = static_cast<T>(from[i]);
  } else {
    for_each_vector<kLanes<Lane>>(0, count, [&](int at, int lanes) {
      if (step == 1) return store_real(load_real(from + at, lanes), to + at, lanes);
      std::array<T, kLanes<Lane>> narrowed{};
      store_real(load_real(from + at, lanes), narrowed.data());
      for (int i = 0; i < lanes; ++i) to[(at + i) * step] = narrowed[i];
    });
  }
}

template <class Lane>
void add_run(const Lane* HWY_RESTRICT from, Lane* HWY_RESTRICT to, int count) {
  for (int i = 0; i < count; ++i) to[i] += from[i];
}

template <class Lane>
void subtract_run(const Lane* HWY_RESTRICT from, Lane* HWY_RESTRICT to, int count) {
  for (int i = 0; i < count; ++i) to[i] -= from[i];
}

// Evenly spaced elements of an array, or one part of each.
struct Run {
  std::int64_t first, step;
  int count;
  int part = 0;
};

template <class Lane>
class Runs {
 public:
  explicit Runs(const View& view)
      : memory_(view.data<std::byte>()),
        parts_(is(view.dtype, kComplex) ? 2 : 1),
        part_size_(size_of(view.dtype) / parts_) {
    if constexpr (std::is_same_v<Lane, std::uint32_t>) {
      if (part_size_ == 1) store_as<std::uint8_t>();
      if (part_size_ == 2) store_as<std::uint16_t>();
    } else if constexpr (std::is_same_v<Lane, float>) {
      if (view.dtype == DType::float16) store_as<Float16>();
      if (view.dtype == DType::bfloat16) store_as<BFloat16>();
    }
  }

  int parts() const { return parts_; }

  void read(const Run& run, Lane* to) const {
    widen_(start_of(run), run.step * parts_, to, run.count);
  }

  // Whether runs with this step are dense and of lanes already, and so need no copy.
  bool is_plain(std::int64_t step) const {
    return step * parts_ == 1 && part_size_ == sizeof(Lane);
  }
  Lane* plain_run(std::int64_t first) const { return reinterpret_cast<Lane*>(memory_) + first; }

  const Lane* fetch(const Run& run, Lane* buffer) const {
    if (is_plain(run.step)) return plain_run(run.first);
    read(run, buffer);
    return buffer;
  }

  void write(const Lane* from, const Run& run) const {
    narrow_(from, start_of(run), run.step * parts_, run.count);
  }

  // Writes a run of c, and uses up the sums. For complex numbers there are four runs of them:
  // those from imaginary parts of a lie `a_distance` further on, and those of b `b_distance`.
  void write_sums(const MatrixProduct& product, Lane* sums, std::int64_t a_distance,
                  std::int64_t b_distance, Run run) const {
    if (parts_ == 2) {
      const auto plus = add_run<Lane>, minus = subtract_run<Lane>;
      (product.conjugates ? plus : minus)(sums + a_distance + b_distance, sums, run.count);
      (product.conjugates ? minus : plus)(sums + a_distance, sums + b_distance, run.count);
    }
    for (; run.part < parts_; ++run.part, sums += b_distance) {
      if (product.adds) add_to(sums, run);
      write(sums, run);
    }
  }

 private:
  template <class T>
  void store_as() {
    widen_ = widen_run<T, Lane>;
    narrow_ = narrow_run<T, Lane>;
  }

  void* start_of(const Run& run) const {
    return memory_ + (run.first * parts_ + run.part) * part_size_;
  }

  void add_to(Lane* sums, const Run& run) const {
    constexpr int kPiece = 256;
    std::array<Lane, kPiece> buffer;
    for (int at = 0; at < run.count; at += kPiece) {
      const Run piece{run.first + at * run.step, run.step, least(kPiece, run.count - at), run.part};
      add_run(fetch(piece, buffer.data()), sums + at, piece.count);
    }
  }

  std::byte* memory_;
  int parts_;
  std::int64_t part_size_;
  decltype(&widen_run<Lane, Lane>) widen_ = widen_run<Lane, Lane>;
  decltype(&narrow_run<Lane, Lane>) narrow_ = narrow_run<Lane, Lane>;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif

// The innermost loop of products and convolutions: a tile of sums that stays in registers.
#if defined(TERCET_CPU_MATMUL_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_TILE_INL
#undef TERCET_CPU_MATMUL_TILE_INL
#else
#define TERCET_CPU_MATMUL_TILE_INL
#endif

#include <array>
#include <cstdint>

#include "backend/cpu/matmul/runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

// The sums take three quarters of the vector registers.
inline constexpr int kTileRows = HWY_TARGET == HWY_AVX3 ? 8 : 6;
inline constexpr int kTileVectors = HWY_TARGET == HWY_AVX3 ? 3 : 2;
template <class Lane>
inline constexpr int kTileColumns = kTileVectors * kLanes<Lane>;

// Each row of a tile adds, for every term, one number of a times a run of b.
template <class Lane>
struct TileTerms {
  const Lane* a;
  std::int64_t row_step, term_step;  // In a.
  const std::int64_t* runs;          // Where in b each term's run starts.
  int count;
  bool are_first;  // Whether they replace the sums.
};

template <int vectors, class Lane>
HWY_NOINLINE void add_vectors(const TileTerms<Lane>& terms, const Lane* b, Lane* sums,
                              std::int64_t pitch) {
  const auto sum_at = [=](int at) {
    return sums + at / vectors * pitch + at % vectors * kLanes<Lane>;
  };
  std::array<Vector<Lane>, kTileRows * vectors> tile;
  HWY_UNROLL(24)
  for (int at = 0; at < kTileRows * vectors; ++at) {
    __builtin_prefetch(sum_at(at), 1, 2);
    tile[at] = splat(Lane{});
  }
  const Lane* a = terms.a;
  const std::int64_t down = terms.row_step, along = terms.term_step;
  for (const std::int64_t *run = terms.runs, *end = run + terms.count; run != end; ++run) {
    const Lane* from = b + *run;
    HWY_UNROLL(24)
    for (int at = 0; at < kTileRows * vectors; ++at) {
      tile[at] = multiply_add(splat(a[at / vectors * down]),
                              load(from + at % vectors * kLanes<Lane>), tile[at]);
    }
    a += along;
  }
  const bool are_first = terms.are_first;
  HWY_UNROLL(24)
  for (int at = 0; at < kTileRows * vectors; ++at) {
    store(are_first ? tile[at] : tile[at] + load(sum_at(at)), sum_at(at));
  }
}

// Takes a tile's width of the columns that are left, or else whole vectors that cover them.
template <class Lane>
HWY_INLINE void add_tile(const TileTerms<Lane>& terms, const Lane* b, std::int64_t columns_left,
                         Lane* sums, std::int64_t pitch) {
  if (columns_left > (kTileVectors - 1) * kLanes<Lane>) {
    return add_vectors<kTileVectors>(terms, b, sums, pitch);
  }
  for (int column = 0; column < columns_left; column += kLanes<Lane>) {
    add_vectors<1>(terms, b + column, sums + column, pitch);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif

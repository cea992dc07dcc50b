#include "reference/random.hpp"

#include <cmath>
#include <numbers>

namespace tercet::test::reference {
namespace {

__extension__ using Wide = unsigned __int128;

std::uint64_t draw(std::uint64_t seed, Index element, int bits, std::uint32_t attempt = 0) {
  const Index word = element * bits / 32;
  const Block words = philox({static_cast<std::uint32_t>(word / 4), 0, attempt, 0}, seed);
  return words[word % 4] + (bits == 64 ? std::uint64_t{words[word % 4 + 1]} << 32 : 0);
}

Number fraction(std::uint64_t seed, Index element, DType dtype) {
  if (dtype == float64) return (draw(seed, element, 64) >> 11) * 0x1p-53L;
  return (draw(seed, element, 32) >> 8) * 0x1p-24L;
}

}  // namespace

Block philox(Block counter, std::uint64_t key) {
  std::uint32_t key_low = key, key_high = key >> 32;
  for (int round = 0; round < 10; ++round, key_low += 0x9E3779B9, key_high += 0xBB67AE85) {
    const std::uint64_t first = counter[0] * 0xD2511F53ULL, second = counter[2] * 0xCD9E8D57ULL;
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ key_low,
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ key_high,
               static_cast<std::uint32_t>(first)};
  }
  return counter;
}

Tensor uniform(Index size, DType dtype, std::uint64_t seed) {
  Tensor result({size}, float64);
  for (Index at = 0; at < size; ++at) result.set(at, fraction(seed, at, dtype));
  return result;
}

Tensor normal(Index size, DType dtype, std::uint64_t seed) {
  Tensor result({size}, float64);
  for (Index at = 0; at < size; ++at) {
    const Index pair = at - at % 2;
    const Number tail = dtype == float64
                            ? 1 - fraction(seed, pair, dtype)
                            : (static_cast<float>(draw(seed, pair, 32) >> 1) + 0.5F) * 0x1p-31F;
    const Number angle = std::numbers::pi_v<Number> * (2 * fraction(seed, pair + 1, dtype) - 1);
    result.set(at,
               std::sqrt(-2 * std::log(tail)) * (at == pair ? std::cos(angle) : std::sin(angle)));
  }
  return result;
}

Tensor integers(Index size, DType dtype, std::uint64_t seed, Number first, Number last) {
  const Wide count = static_cast<Wide>(last - first) + 1;
  const int bits = count <= 1 << 24 ? 32 : 64;
  const Wide draws = Wide{1} << bits;
  Tensor result({size}, dtype);
  for (Index at = 0; at < size; ++at) {
    for (std::uint32_t attempt = 0;; ++attempt) {
      const Wide product = draw(seed, at, bits, attempt) * count;
      if (product % draws < draws % count) continue;
      result.set(at, first + static_cast<Number>(product >> bits));
      break;
    }
  }
  return result;
}

}  // namespace tercet::test::reference

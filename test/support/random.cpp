#include "support/random.hpp"

#include <iterator>

namespace tercet::test {

// SplitMix64.
std::uint64_t Random::next() {
  std::uint64_t word = state_ += 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

Index Random::integer(Index low, Index high) {
  return low + static_cast<Index>(next() % static_cast<std::uint64_t>(high - low + 1));
}

double Random::real(double low, double high) {
  return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
}

Index Random::pick(std::initializer_list<Index> choices) {
  return std::data(choices)[integer(0, std::ssize(choices) - 1)];
}

Index Random::width() { return integer(1, pick({4, 20, 20, 70, 70, 140, 300, 1100})); }

Tensor Random::uniform(const Shape& shape, DType dtype, double low, double high) {
  Tensor result(shape, dtype);
  for (Index at = 0, count = result.size(); at < count; ++at) result.set(at, real(low, high));
  return result;
}

Tensor Random::pixels(const Shape& shape, DType dtype) {
  return dtype == uint8 ? bits(shape, dtype) : uniform(shape, dtype);
}

Tensor Random::bits(const Shape& shape, DType dtype) {
  Tensor result(shape, dtype);
  const std::byte mask = dtype == bool_ ? std::byte{1} : std::byte{0xff};
  for (std::byte& byte : result.bytes()) byte = static_cast<std::byte>(next()) & mask;
  return result;
}

Tensor Random::choices(const Shape& shape, DType dtype, const std::vector<Number>& values) {
  std::vector<Index> sources(product(shape));
  for (Index& source : sources) source = integer(0, std::ssize(values) - 1);
  return Tensor({std::ssize(values)}, dtype, values).gather(shape, sources);
}

}  // namespace tercet::test

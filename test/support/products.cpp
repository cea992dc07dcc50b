#include "support/products.hpp"

#include <vector>

#include "support/checks.hpp"

namespace tercet::test {

Tensor exact_factors(Random& random, const Shape& shape, DType dtype) {
  if (is_integer(dtype)) return random.bits(shape, dtype);
  Tensor values({9, 9}, dtype);
  for (Index real = -4, at = 0; real <= 4; ++real) {
    for (Index imaginary = -4; imaginary <= 4; ++imaginary) values.set(at++, real, imaginary);
  }
  std::vector<Index> sources(product(shape));
  for (Index& source : sources) source = random.integer(0, values.size() - 1);
  return values.gather(shape, sources);
}

testing::AssertionResult is_rounded_from(const Tensor& actual, DType dtype, const Tensor& exact) {
  const Tensor expected = exact.as(dtype);
  if (identical(actual, expected)) return testing::AssertionSuccess();
  const auto with_plain_zeros = [](Tensor x) {
    for (Index at = 0, count = x.size(); at < count; ++at)
      x.set(at, x[at] + 0, x.imaginary(at) + 0);
    return x;
  };
  return equal(with_plain_zeros(actual), with_plain_zeros(expected));
}

}  // namespace tercet::test

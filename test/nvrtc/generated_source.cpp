// Compiles the CUDA source of every function, cast and way to load. That needs no GPU, so this is
// the one test that reaches inside the library.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "backend/common/expression.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "formula/lower.hpp"

namespace tercet::impl {
namespace {

constexpr int kTuring = 75;

// A constant, an input and a position, which are steps 0, 1 and 2.
std::vector<Step> leaves(DType dtype) {
  return {{.kind = Step::Kind::constant, .dtype = dtype},
          {.kind = Step::Kind::input, .dtype = dtype},
          {.kind = Step::Kind::position, .dtype = DType::int64}};
}

// With every step as an output, so that the compiler can drop none.
std::string source_of(const std::vector<Step>& steps, const Variant& variant) {
  std::vector<StepNumber> results(steps.size());
  std::iota(results.begin(), results.end(), 0);
  return expression_source(*lower(steps, results), variant);
}

void expect_compiles(const std::string& source) {
  EXPECT_TRUE(cuda::compile(source, kTuring, 0, 256).starts_with("\177ELF"));
}

TEST(GeneratedCuda, EveryFunctionAndCastCompilesForEveryDType) {
  for (std::size_t number = 0; number < kDTypes.size(); ++number) {
    const auto dtype = static_cast<DType>(number);
    SCOPED_TRACE(about(dtype).name);
    std::vector<Step> steps = leaves(dtype);
    for (std::size_t function = 0; function < kFunctions.size(); ++function) {
      const FunctionInfo& info = kFunctions[function];
      if (!is(dtype, info.kinds) || (info.rule == Rule::floating && !is(dtype, kFloating)))
        continue;
      steps.push_back({.kind = Step::Kind::call,
                       .function = static_cast<Function>(function),
                       .operands = {1, 0, 1},
                       .dtype = dtype});
    }
    for (std::size_t to = 0; to < kDTypes.size(); ++to) {
      if (is(dtype, kComplex) && is(static_cast<DType>(to), kOrdered)) continue;
      steps.push_back({.kind = Step::Kind::cast, .operands = {1}, .dtype = static_cast<DType>(to)});
    }
    expect_compiles(source_of(steps, {1, 1, true, 1, {Access::dense}}));
  }
}

TEST(GeneratedCuda, EveryWayToLoadCompiles) {
  const std::vector ways{Access::dense, Access::row, Access::one, Access::each};
  std::vector<Step> steps;
  steps.reserve(ways.size());
  for (std::size_t input = 0; input < ways.size(); ++input) {
    steps.push_back({.kind = Step::Kind::input,
                     .operands = {static_cast<StepNumber>(input)},
                     .dtype = input % 2 == 0 ? DType::float16 : DType::uint8});
  }
  for (const bool is_narrow : {true, false}) {
    expect_compiles(source_of(steps, {8, is_narrow ? kMaxRank : 2, is_narrow, 0, ways}));
  }
}

TEST(GeneratedCuda, AGpuNewerThanTheCompilerGetsPtx) {
  const std::string source = source_of(leaves(DType::int64), {2, 1, true, 1, {Access::dense}});
  EXPECT_NE(cuda::compile(source, 990, 0, 256).find(".entry evaluate"), std::string::npos);
}

TEST(GeneratedCuda, AMistakeIsAnError) {
  EXPECT_THROW(cuda::compile("int x = ;", kTuring, 0, 256), Error);
}

}  // namespace
}  // namespace tercet::impl

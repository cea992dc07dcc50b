#include "tercet/print.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <complex>
#include <limits>
#include <locale>
#include <sstream>

#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

Array counting(const Shape& shape) { return Tensor::counting(shape, int32).on("cpu"); }

Array row(DType dtype, const std::vector<Number>& values) {
  return Tensor({std::ssize(values)}, dtype, values).on("cpu");
}

// The text between "Array(" and the dtype, or the shape if that is given.
std::string elements(const Array& x, const ToStringOptions& options = {}) {
  const std::string text = to_string(x, options);
  const std::size_t end = text.rfind(',', std::min(text.find("shape="), text.find("dtype=")));
  return text.substr(6, end - 6);
}

TEST(Print, AlignsColumnsAndPartsPlanes) {
  EXPECT_EQ(to_string(counting({2, 2, 3})), R"(Array([[[ 0,  1,  2],
        [ 3,  4,  5]],

       [[ 6,  7,  8],
        [ 9, 10, 11]]], dtype=int32))");
}

TEST(Print, ShowsScalarsAndEmptyArrays) {
  EXPECT_EQ(to_string(asarray({2.5}, {}, "cpu")), "Array(2.5, dtype=float64)");
  EXPECT_EQ(to_string(zeros({0}, int8, "cpu")), "Array([], dtype=int8)");
  EXPECT_EQ(to_string(zeros({2, 0}, bool_, "cpu")), "Array([], shape=(2, 0), dtype=bool)");
}

TEST(Print, ShowsBoolsAndIntegersInFull) {
  EXPECT_EQ(elements(row(bool_, {1, 0})), "[ True, False]");
  EXPECT_EQ(elements(row(int8, {-128, 65})), "[-128,   65]");
  EXPECT_EQ(elements(row(int64, {lowest(int64)})), "[-9223372036854775808]");
  EXPECT_EQ(elements(row(uint64, {highest(uint64)})), "[18446744073709551615]");
}

TEST(Print, GivesFloatsTheFewestDigitsThatTellThemApart) {
  for (const DType dtype : kFloatDTypes) {
    EXPECT_EQ(elements(row(dtype, {0.1L, -2.25, 30, -0.0})), "[ 0.1 , -2.25, 30.  , -0.  ]");
  }
  EXPECT_EQ(elements(row(bfloat16, {1 / 3.0L, 3.14159})), "[0.334, 3.14 ]");
  EXPECT_EQ(elements(row(bfloat16, {588})), "[588.]");
  EXPECT_EQ(elements(row(float16, {1 / 3.0L, 0x1p-6})), "[0.3333 , 0.01563]");
  EXPECT_EQ(elements(row(float32, {1 / 3.0L})), "[0.33333334]");
  EXPECT_EQ(elements(row(float64, {1 / 3.0L}), {.precision = 99}), "[0.3333333333333333]");
}

TEST(Print, RoundsToThePrecision) {
  EXPECT_EQ(elements(row(float64, {2 / 3.0L, 0.1 + 0.2})), "[0.66666667, 0.3       ]");
  EXPECT_EQ(elements(row(float64, {9.999, 1.26}), {.precision = 1}), "[10. ,  1.3]");
  EXPECT_EQ(elements(row(float64, {9.9e20, 1.26}), {.precision = 0}), "[1.e+21, 1.e+00]");
}

TEST(Print, EverySixteenBitFloatReadsBack) {
  for (const DType dtype : {float16, bfloat16}) {
    for (std::uint16_t bits = 0; bits < 0xffff; ++bits) {
      const std::span bytes = std::as_bytes(std::span(&bits, 1));
      const Number value = decode(dtype, bytes.data());
      if (std::isnan(value)) continue;
      const std::string text = elements(asarray(bytes, {}, dtype, "cpu"));
      double read = kNaN;
      std::from_chars(text.data(), text.data() + text.size(), read);
      ASSERT_EQ(Tensor({}, dtype, {read})[0], value) << text;
    }
  }
}

TEST(Print, TurnsScientificWhenTheRangeNeedsIt) {
  EXPECT_EQ(elements(row(float64, {1, 1000})), "[   1., 1000.]");
  EXPECT_EQ(elements(row(float64, {1, 1001, 0})), "[1.000e+00, 1.001e+03, 0.000e+00]");
  EXPECT_EQ(elements(row(float32, {1e-4})), "[0.0001]");
  EXPECT_EQ(elements(row(float32, {9e-5})), "[9.e-05]");
  EXPECT_EQ(elements(row(float32, {1e6})), "[1.e+06]");
  EXPECT_EQ(elements(row(float16, {65504})), "[6.55e+04]");
  EXPECT_EQ(elements(row(float64, {-1e300, 5e-324, 2})), "[-1.e+300,  5.e-324,  2.e+000]");
}

TEST(Print, ShowsNaNAndInfinity) {
  EXPECT_EQ(elements(row(float32, {-kNaN, kInfinity, 1.125})), "[  nan,   inf, 1.125]");
  EXPECT_EQ(elements(row(float16, {-kInfinity, 1})), "[-inf,   1.]");
}

TEST(Print, AlignsBothPartsOfComplexNumbers) {
  const std::vector<std::complex<float>> values{{1, 0.1F}, {-2.5, -30}, {kNaN, kNaN}};
  EXPECT_EQ(elements(asarray(values, {3}, "cpu")), "[ 1.  +0.1j, -2.5-30.j ,  nan +nanj]");
}

TEST(Print, WrapsLines) {
  EXPECT_EQ(to_string(counting({2, 7}), {.line_width = 29}), R"(Array([[ 0,  1,  2,  3,  4,
         5,  6],
       [ 7,  8,  9, 10, 11,
        12, 13]],
      dtype=int32))");
  EXPECT_EQ(elements(counting({2}), {.line_width = 1}), "[0,\n       1]");
}

TEST(Print, SummarisesPastTheThreshold) {
  EXPECT_EQ(elements(counting({1000})).find("..."), std::string::npos);
  EXPECT_EQ(to_string(counting({1001})),
            "Array([   0,    1,    2, ...,  998,  999, 1000],\n      shape=(1001,), dtype=int32)");
  EXPECT_EQ(to_string(counting({3, 2, 5}), {.threshold = 8, .edge_items = 1}),
            R"(Array([[[ 0, ...,  4],
        [ 5, ...,  9]],

       ...,

       [[20, ..., 24],
        [25, ..., 29]]], shape=(3, 2, 5), dtype=int32))");
  constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(elements(counting({3}), {.threshold = 0, .edge_items = kHuge}), "[0, 1, 2]");
}

TEST(Print, IgnoresTheLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale previous = std::locale::global(std::locale(std::locale(), new German));
  std::ostringstream out;
  out << 1234.5 << ' ' << row(float32, {1234.5});
  std::locale::global(previous);
  EXPECT_EQ(out.str(), "1.234,5 Array([1234.5], dtype=float32)");
}

TEST(Print, RefusesBadOptions) {
  const Array x = counting({3});
  EXPECT_ERROR(value, "precision must be at least 0, not -1", to_string(x, {.precision = -1}));
  EXPECT_ERROR(value, "threshold must be at least 0", to_string(x, {.threshold = -1}));
  EXPECT_ERROR(value, "edge_items must be at least 1", to_string(x, {.edge_items = 0}));
  EXPECT_ERROR(value, "line_width must be at least 1", to_string(x, {.line_width = 0}));
  EXPECT_ERROR(value, "x is null", to_string(Array()));
}

class PrintOnDevice : public DeviceTest {};

TEST_P(PrintOnDevice, NamesAnyDeviceButTheCpu) {
  const std::string suffix = is_cpu() ? "" : ", device='" + device().id() + "'";
  EXPECT_EQ(to_string(asarray({7}, {1}, device())), "Array([7], dtype=int32" + suffix + ")");
}

TEST_P(PrintOnDevice, ShowsViewsAsTheirCopies) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const auto& [name, view] : views_of(random.bits({8, 9, 20}, dtype), device())) {
      EXPECT_EQ(elements(view), elements(Tensor(view).on("cpu"))) << name;
    }
  }
}

TEST_P(PrintOnDevice, SummarisesViewsThatNoMemoryCouldHold) {
  const Array line = upload(Tensor::counting({100}, int32));
  const std::string row = "[ 0,  1,  2, ..., 97, 98, 99]";
  EXPECT_EQ(elements(broadcast_to(line, {Index{1} << 50, 100}), {.edge_items = 1}),
            "[[ 0, ..., 99],\n       ...,\n       [ 0, ..., 99]]");

  // Two positions of each of the six leading axes, and six rows of each plane.
  const std::string text = to_string(broadcast_to(line, Shape(8, 100)));
  int rows = 0;
  for (auto at = text.find(row); at != std::string::npos; at = text.find(row, at + 1)) ++rows;
  EXPECT_EQ(rows, 64 * 6);
}

TERCET_DEVICE_SUITE(PrintOnDevice);

}  // namespace
}  // namespace tercet::test

// Digits come from std::to_chars and std::from_chars, which know no locale.
#include "io/print_numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

#include "core/registry.hpp"
#include "ops/copy.hpp"
#include "ops/float_format.hpp"

namespace tercet::impl {
namespace {

using Words = std::vector<std::string>;
using Notation = std::chars_format;

template <class... Arguments>
std::string digits_of(Arguments... arguments) {
  std::array<char, 64> buffer;  // Fixed notation is asked only of moderate numbers.
  return {buffer.data(),
          std::to_chars(buffer.data(), buffer.data() + buffer.size(), arguments...).ptr};
}

double value_of(std::string_view digits) {
  double value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

// The distance between the values of a 16-bit float type around one that is not zero.
double spacing(double value, DType dtype) {
  return std::ldexp(1.0, float_format(dtype).spacing_exponent(value));
}

// The decimal with the fewest digits that rounds to this finite value of the dtype.
double shortest(double value, DType dtype) {
  if (dtype == DType::float64 || value == 0) return value;
  if (dtype == DType::float32) {
    return value_of(digits_of(static_cast<float>(value), Notation::scientific));
  }
  // What rounds to a power of two reaches twice as far outwards as inwards. So the nearest decimal
  // may miss it, while the one nearest to the middle of that range does not.
  const double middle = value + std::copysign(spacing(value, dtype) / 8, value);
  for (int decimals = 0;; ++decimals) {
    for (const double aim : {value, middle}) {
      const double decimal = value_of(digits_of(aim, Notation::scientific, decimals));
      const double step = spacing(decimal, dtype);
      if (std::nearbyint(decimal / step) * step == value) return decimal;
    }
  }
}

// NumPy's rule. The limit is about where a dtype's digits stop reaching the point.
Notation notation_for(std::span<const double> values, DType dtype) {
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
  for (const double value : values) {
    if (value == 0 || !std::isfinite(value)) continue;
    least = std::min(least, std::abs(value));
    greatest = std::max(greatest, std::abs(value));
  }
  if (greatest == 0) return Notation::fixed;
  double limit = 1e3;
  if (dtype == DType::float32) limit = 1e6;
  if (dtype == DType::float64) limit = 1e8;
  least = shortest(least, dtype);
  const bool is_moderate = least >= 1e-4 && greatest < limit && greatest / least <= 1e3;
  return is_moderate ? Notation::fixed : Notation::scientific;
}

// -1.25e+08 is {"-1", "25", "e+", "08"}.
struct Decimal {
  std::string whole, fraction, marker, exponent;
};

// Drops the fraction's trailing zeros.
Decimal split(std::string_view digits) {
  Decimal parts;
  if (const std::size_t marker = digits.find('e'); marker != std::string_view::npos) {
    parts.marker = digits.substr(marker, 2);
    parts.exponent = digits.substr(marker + 2);
    digits = digits.substr(0, marker);
  }
  const std::size_t point = digits.find('.');
  parts.whole = digits.substr(0, point);
  if (point != std::string_view::npos) {
    parts.fraction = digits.substr(point + 1, digits.find_last_not_of('0') - point);
  }
  return parts;
}

Decimal decimal_of(double value, DType dtype, Notation notation, std::int64_t precision) {
  // A bfloat16 of 588 is also the nearest to 590, which would be no shorter.
  const bool is_whole = notation == Notation::fixed && value == std::trunc(value);
  Decimal parts = split(digits_of(is_whole ? value : shortest(value, dtype), notation));
  if (std::ssize(parts.fraction) <= precision) return parts;
  return split(digits_of(value, notation, static_cast<int>(precision)));
}

Words aligned_right(Words words) {
  std::size_t width = 0;
  for (const std::string& word : words) width = std::max(width, word.size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

// `plus` goes before each number that has no minus sign.
Words print_reals(std::span<const double> values, DType dtype, std::int64_t precision,
                  std::string_view plus = "") {
  const Notation notation = notation_for(values, dtype);
  std::vector<Decimal> decimals(values.size());
  std::size_t fraction_width = 0, exponent_width = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (!std::isfinite(values[at])) continue;
    decimals[at] = decimal_of(values[at], dtype, notation, precision);
    fraction_width = std::max(fraction_width, decimals[at].fraction.size());
    exponent_width = std::max(exponent_width, decimals[at].exponent.size());
  }

  Words words(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    std::string& word = words[at];
    if (std::isfinite(values[at])) {
      auto& [whole, fraction, marker, exponent] = decimals[at];
      fraction.resize(fraction_width, notation == Notation::fixed ? ' ' : '0');
      exponent.insert(0, exponent_width - exponent.size(), '0');
      word.append(whole).append(".").append(fraction).append(marker).append(exponent);
    } else {
      word = std::isnan(values[at]) ? "nan" : digits_of(values[at]);
    }
    if (!word.starts_with('-')) word.insert(0, plus);
  }
  return aligned_right(std::move(words));
}

// Converts on the host, since a device may lack float64.
template <class T>
std::vector<T> download_as(const Array& x) {
  return to_vector<T>(astype(to_device(x, host_device()), kDTypeOf<T>));
}

template <class Integer>
Words print_integers(const Array& x) {
  Words words;
  for (const Integer value : download_as<Integer>(x)) words.push_back(digits_of(value));
  return aligned_right(std::move(words));
}

Words print_bools(const Array& x) {
  Words words;
  for (const std::uint8_t value : download_as<std::uint8_t>(x)) {
    words.emplace_back(value != 0 ? "True" : "False");
  }
  return aligned_right(std::move(words));
}

Words print_complex(const Array& x, std::int64_t precision) {
  std::vector<double> real, imaginary;
  for (const Complex<double>& value : download_as<Complex<double>>(x)) {
    real.push_back(value.real);
    imaginary.push_back(value.imaginary);
  }
  Words words = print_reals(real, part_of(x.dtype()), precision);
  const Words tails = print_reals(imaginary, part_of(x.dtype()), precision, "+");
  for (std::size_t at = 0; at < words.size(); ++at) {
    words[at] += tails[at];
    words[at].insert(words[at].find_last_not_of(' ') + 1, 1, 'j');
  }
  return words;
}

}  // namespace

Words print_numbers(const Array& x, std::int64_t precision) {
  switch (about(x.dtype()).kind) {
    case kBoolean: return print_bools(x);
    case kSigned: return print_integers<std::int64_t>(x);
    case kUnsigned: return print_integers<std::uint64_t>(x);
    case kReal: return print_reals(download_as<double>(x), x.dtype(), precision);
    default: return print_complex(x, precision);
  }
}

}  // namespace tercet::impl

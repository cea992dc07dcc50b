#include "io/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/python_tuple.hpp"

namespace tercet::impl {
namespace {

constexpr std::size_t kVersionOffset = kNpyMagic.size();
constexpr std::size_t kLengthOffset = kVersionOffset + 2;

// Arrays of numbers need a few hundred bytes.
constexpr std::int64_t kLargestHeader = 1 << 20;

// NumPy has no bfloat16, so its bits are the one uint16 field of a record, and the field has this
// name. Saved files depend on it.
constexpr std::string_view kBFloat16Field = "bfloat16";

struct ElementType {
  DType dtype;
  std::endian byte_order;
};

// "f4" and the like.
std::string code_of(DType dtype) {
  const auto code = [&](char letter) { return letter + std::to_string(size_of(dtype)); };
  switch (about(dtype).kind) {
    case kBoolean: return code('b');
    case kSigned: return code('i');
    case kUnsigned: return code('u');
    case kReal: return code('f');
    default: return code('c');
  }
}

std::string descr_of(DType dtype) {
  const char native = std::endian::native == std::endian::little ? '<' : '>';
  if (dtype == DType::bfloat16) return fmt::format("[('{}', '{}u2')]", kBFloat16Field, native);
  return fmt::format("'{}{}'", size_of(dtype) == 1 ? '|' : native, code_of(dtype));
}

const char* describe_foreign(std::string_view code) {
  switch (code.empty() ? '\0' : code.front()) {
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or times";
    case 'V': return "raw bytes";
    default: return "elements";
  }
}

ElementType element_type_of(std::string_view descr) {
  std::endian order = std::endian::native;
  if (descr.starts_with('<')) order = std::endian::little;
  if (descr.starts_with('>')) order = std::endian::big;
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (std::size_t number = 0; number < kDTypes.size(); ++number) {
    const auto dtype = static_cast<DType>(number);
    if (dtype != DType::bfloat16 && code == code_of(dtype)) return {dtype, order};
  }
  fail(Fault::type, "it holds {} of type '{:.32}', for which Tercet has no dtype",
       describe_foreign(code), descr);
}

// Reads the few Python literals that a header is made of.
class Parser {
 public:
  Parser(std::string_view header, std::size_t start)
      : size_(header.size()), rest_(header.substr(start)) {}

  NpyHeader dictionary() {
    std::optional<ElementType> type;
    std::optional<bool> is_fortran_order;
    std::optional<Dims> shape;
    expect("{");
    items_until("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr" && !type) {
        type = take("[") ? record() : element_type_of(string());
      } else if (key == "fortran_order" && !is_fortran_order) {
        is_fortran_order = boolean();
      } else if (key == "shape" && !shape) {
        shape = extents();
      } else {
        fail(Fault::value, "its header has an unknown or repeated key, '{:.32}'", key);
      }
    });
    skip_spaces();
    if (!rest_.empty()) fail_expecting("its end");
    if (!type || !is_fortran_order || !shape) {
      fail(Fault::value, "its header lacks one of 'descr', 'fortran_order' and 'shape'");
    }
    return {type->dtype, type->byte_order, *is_fortran_order, *shape};
  }

 private:
  [[noreturn]] void fail_expecting(std::string_view wanted) const {
    fail(Fault::value, "its header is damaged: expected {} at byte {}", wanted,
         size_ - rest_.size());
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail_expecting(fmt::format("'{}'", token));
  }

  // Commas part the items, and one may follow the last.
  template <class ReadItem>
  void items_until(std::string_view closer, const ReadItem& read_item) {
    while (!take(closer)) {
      read_item();
      if (!take(",")) return expect(closer);
    }
  }

  // Only printable ASCII, so that a message can quote it.
  std::string_view string() {
    const char quote = take("'") ? '\'' : '"';
    if (quote == '"' && !take("\"")) fail_expecting("a string");
    const auto ends_it = [&](char next) { return next == quote || next < ' ' || next > '~'; };
    const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, ends_it));
    rest_.remove_prefix(text.size());
    if (!rest_.starts_with(quote)) fail_expecting("a closing quote");
    rest_.remove_prefix(1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    if (take("False")) return false;
    fail_expecting("True or False");
  }

  std::int64_t extent() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) fail_expecting("an extent below 2^63");
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2's long integers.
    return value;
  }

  Dims extents() {
    Dims shape;
    expect("(");
    items_until(")", [&] { shape.push_back(extent()); });
    checked_size(shape);
    return shape;
  }

  // After its opening bracket. The only record that is read is the one that stands for bfloat16.
  ElementType record() {
    if (take("(") && take(fmt::format("'{}'", kBFloat16Field)) && take(",")) {
      const bool is_little = take("'<u2'");
      if ((is_little || take("'>u2'")) && take(")") && take("]")) {
        return {DType::bfloat16, is_little ? std::endian::little : std::endian::big};
      }
    }
    fail(Fault::type, "it holds a structured array; save each field as an array of its own");
  }

  std::size_t size_;
  std::string_view rest_;
};

// Where the dictionary starts. The length before it has 2 bytes in version 1, and 4 after that.
std::size_t dictionary_offset(std::string_view prefix) {
  if (!kNpyMagic.starts_with(prefix.substr(0, kNpyMagic.size()))) {
    fail(Fault::value, "it is not in NumPy's format");
  }
  if (std::ssize(prefix) < kNpyPrefixSize) fail(Fault::value, "it is cut off in its header");
  const int major = static_cast<std::uint8_t>(prefix[kVersionOffset]);
  const int minor = static_cast<std::uint8_t>(prefix[kVersionOffset + 1]);
  if (major < 1 || major > 3 || minor != 0) {
    fail(Fault::value, "its format is version {}.{}, not 1.0, 2.0 or 3.0", major, minor);
  }
  return kLengthOffset + (major == 1 ? 2 : 4);
}

}  // namespace

std::int64_t npy_header_size(std::string_view prefix) {
  const std::size_t offset = dictionary_offset(prefix);
  std::int64_t length = 0;
  for (std::size_t at = offset; at > kLengthOffset; --at) {
    length = length << 8 | static_cast<std::uint8_t>(prefix[at - 1]);
  }
  const std::int64_t size = offset + length;
  if (size < kNpyPrefixSize || size > kLargestHeader) {
    fail(Fault::value, "its header claims a length of {} bytes, which no array of numbers has",
         length);
  }
  return size;
}

NpyHeader parse_npy_header(std::string_view bytes) {
  const std::int64_t size = npy_header_size(bytes);
  if (std::ssize(bytes) < size) fail(Fault::value, "it is cut off in its header");
  return Parser(bytes.substr(0, size), dictionary_offset(bytes)).dictionary();
}

std::string make_npy_header(DType dtype, const Dims& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kDigitsToGrow = 21;  // Lets other programs append along the first axis.

  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                                 descr_of(dtype), python_tuple(shape));
  if (shape.rank() > 0) text.append(kDigitsToGrow - std::to_string(shape[0]).size(), ' ');
  const std::size_t unpadded = kLengthOffset + 2 + text.size() + 1;
  text.append(kAlignment - unpadded % kAlignment, ' ').push_back('\n');

  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xff),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + text;
}

}  // namespace tercet::impl

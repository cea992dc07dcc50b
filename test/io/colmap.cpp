#include <limits>
#include <locale>

#include "io/file_size_limit.hpp"
#include "io/fixtures.hpp"
#include "tercet/colmap.hpp"

namespace tercet::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using namespace std::string_literals;

Features two_features(float x = 1234.25F) {
  std::vector<std::uint8_t> descriptors(2 * 128);
  descriptors.front() = 255;
  descriptors.back() = 7;
  return {.xy = asarray<float>({x, 0, -0.5F, 19999.75F}, {2, 2}),
          .scale = asarray<float>({1.6F, 32}, {2}),
          .angle = asarray<float>({0, 6.2831845F}, {2}),
          .response = zeros({2}),
          .descriptors = asarray(descriptors, {2, 128})};
}

std::string two_features_as_text() {
  std::string blanks;
  for (int count = 0; count < 127; ++count) blanks += " 0";
  return "2 128\n1234.75 0.5 1.6 0 255" + blanks + "\n0 20000.25 32 6.2831845" + blanks + " 7\n";
}

Matches matches_of(const std::vector<std::int64_t>& indices) {
  const std::int64_t count = std::ssize(indices) / 2;
  return {.pairs = asarray(indices, {count, 2}), .distance = zeros({count})};
}

class Colmap : public ImageTest {
 protected:
  std::function<void()> writing(const Features& features) const {
    return [=, this] { write_colmap_features(folder() / "file", features); };
  }
  std::function<void()> listing(const MatchesByNamePair& matches) const {
    return [=, this] { write_colmap_matches(folder() / "file", matches); };
  }
};

TEST_F(Colmap, FeaturesAreMovedByHalfAPixelAndLoseNoDigit) {
  for (const Device& device : devices()) {
    writing(two_features().to_device(device))();
    EXPECT_EQ(folder().read("file"), two_features_as_text());
  }
  writing(two_features()[Slice{.stop = 0}])();
  EXPECT_EQ(folder().read("file"), "0 128\n");
}

TEST_F(Colmap, EachPairEndsWithAnEmptyLine) {
  listing({{{"a.jpg", "dír/B.JPG"}, matches_of({0, 5, 12345, 1})},
           {{"a.jpg", "e.png"}, matches_of({})}})();
  EXPECT_EQ(folder().read("file"), "a.jpg dír/B.JPG\n0 5\n12345 1\n\na.jpg e.png\n\n");
  listing({})();
  EXPECT_EQ(folder().read("file"), "");
}

TEST_F(Colmap, IgnoresTheLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new German));
  writing(two_features())();
  std::locale::global(before);
  EXPECT_EQ(folder().read("file"), two_features_as_text());
}

TEST_F(Colmap, RefusesFeaturesThatItCouldNotRead) {
  Features bare = two_features();
  bare.descriptors = Array();
  EXPECT_THAT(writing(bare), fails(ErrorKind::value, "needs descriptors"));
  EXPECT_THAT(writing(two_features(std::numeric_limits<float>::infinity())),
              fails(ErrorKind::value, "must be finite, but feature 0"));
  EXPECT_THAT(folder().names(), IsEmpty());
}

TEST_F(Colmap, RefusesNamesThatItsListCannotHold) {
  const Matches one = matches_of({0, 0});
  for (const std::string name : {"my photo.jpg", "a\tb", "a\n", "a\\b.jpg"}) {
    EXPECT_THAT(listing({{{"a", name}, one}}),
                fails(ErrorKind::value, "cannot hold the name '" + name + "'"));
  }
  EXPECT_THAT(listing({{{"", "b"}, one}}), fails(ErrorKind::value, "name is empty"));
  EXPECT_THAT(listing({{{"a\0x"s, "b"}, one}}), fails(ErrorKind::value, "null character"));
  EXPECT_THAT(listing({{{"a", "a"}, one}}), fails(ErrorKind::value, "matched with itself"));
  EXPECT_THAT(listing({{{"a", "b"}, one}, {{"b", "a"}, one}}), fails(ErrorKind::value, "twice"));
  EXPECT_THAT(folder().names(), IsEmpty());
}

TEST_F(Colmap, RefusesPairsThatAreNoIndices) {
  const auto of = [&](const Array& pairs) { return listing({{{"a", "b"}, {pairs, Array()}}}); };
  EXPECT_THAT(of(zeros({1, 2})), fails(ErrorKind::type, "the pairs of 'a' and 'b'"));
  EXPECT_THAT(of(zeros({2}, int64)), fails(ErrorKind::value, "[M, 2]"));
  EXPECT_THAT(of(matches_of({0, -1}).pairs), fails(ErrorKind::value, "not -1"));
  EXPECT_THAT(of(matches_of({1LL << 32, 0}).pairs), fails(ErrorKind::value, "not 4294967296"));
  EXPECT_THAT(folder().names(), IsEmpty());
}

TEST_F(Colmap, ChecksPointersInC) {
  const std::filesystem::path path = folder() / "file";
  const Matches one = matches_of({0, 0});
  const tercet_array* pairs = one.pairs.handle();
  const char* name = "a";
  const char* no_name = nullptr;
  EXPECT_EQ(tercet_write_colmap_features(path.c_str(), nullptr, nullptr), TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_write_colmap_matches(path.c_str(), &name, nullptr, &pairs, 1, nullptr),
            TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_write_colmap_matches(path.c_str(), &name, &no_name, &pairs, 1, nullptr),
            TERCET_ERROR_VALUE);
}

TEST_F(Colmap, KeepsTheOldFileIfWritingFails) {
  folder().write("file", "old");
  for (const auto& write : {writing(two_features()), listing({{{"a", "b"}, matches_of({1, 2})}})}) {
    const auto write_to_full_disk = [&] {
      const FileSizeLimit limit(5);
      write();
    };
    EXPECT_THAT(write_to_full_disk, fails(ErrorKind::runtime, "File too large"));
  }
  EXPECT_EQ(folder().read("file"), "old");
  EXPECT_THAT(folder().names(), ElementsAre("file"));
}

}  // namespace
}  // namespace tercet::test

#include "io/fixtures.hpp"

namespace tercet::test {
namespace {

using Pnm = ImageTest;
using namespace std::string_literals;

TEST_F(Pnm, ReadsBitmapsWhereOneIsBlack) {
  const Pixels shown{2, 3, 1, {0, 255, 0, 255, 255, 0}};
  EXPECT_EQ(read_unchanged("P1\n3 2\n1 0 1\n0 0 1\n"), shown);
  EXPECT_EQ(read_unchanged("P1 3 2 101001"), shown);
  EXPECT_EQ(read_unchanged("P4\n3 2\n\xbf\x20"), shown) << "rows are padded to whole bytes";
}

TEST_F(Pnm, ReadsGrayAndColorAsTextAndBytes) {
  EXPECT_EQ(read_unchanged("P2\n2 1\n255\n7 200"), (Pixels{1, 2, 1, {7, 200}}));
  EXPECT_EQ(read_unchanged("P5\n2 1\n255\n\n#"), (Pixels{1, 2, 1, {'\n', '#'}}));
  EXPECT_EQ(read_unchanged("P3\n1 1\n65535\n1 256 65535\n"), (Pixels{1, 1, 3, {1, 256, 65535}}));
  EXPECT_EQ(read_unchanged("P6\n1 1\n65535\n\0\1\1\0\xff\xff"s),
            (Pixels{1, 1, 3, {1, 256, 65535}}));
}

TEST_F(Pnm, StretchesAnyMaxvalOverTheWholeRange) {
  EXPECT_EQ(read_unchanged("P5 3 1 100 \0\x1e\x64"s), (Pixels{1, 3, 1, {0, 77, 255}}));
  EXPECT_EQ(read_unchanged("P2 3 1 256 0 64 256"), (Pixels{1, 3, 1, {0, 16384, 65535}}));
  EXPECT_EQ(read("P2 1 1 256 0").dtype(), uint16);
}

TEST_F(Pnm, SkipsCommentsAndAnyWhiteSpace) {
  const Pixels pixels{1, 2, 1, {'a', 'b'}};
  EXPECT_EQ(read_unchanged("P5# 9 9\n#\n\t2#wide\r1\v\f255# last\nab"), pixels);
  EXPECT_EQ(read_unchanged("P2\r\n2 1\r\n255\r\n97 # a\r\n098\r\n"), pixels);
  EXPECT_EQ(read_unchanged("P5 2 1 255\nabP5 1 1 255\nc"), pixels) << "the first of two images";
}

TEST_F(Pnm, TellsAWindowsLineEndFromAPixel) {
  EXPECT_EQ(read_unchanged("P5\r\n2 1\r\n255\r\nab"), (Pixels{1, 2, 1, {'a', 'b'}}));
  EXPECT_EQ(read_unchanged("P5\r2 1\r255\r\nb"), (Pixels{1, 2, 1, {'\n', 'b'}}));
}

TEST_F(Pnm, RefusesAFileThatIsCutOffAnywhere) {
  for (const std::string file :
       {"P1 2 2 1 0 0 1", "P3 1 1 9\n# c\n1 2 3", "P4 9 2 abcd", "P6\n2 1\n65535\nabcdefghijkl"}) {
    for (std::size_t length = 3; length < file.size(); ++length) {
      EXPECT_THAT(reading(file.substr(0, length)), fails(ErrorKind::value, "cut off")) << length;
    }
  }
}

TEST_F(Pnm, RefusesHugeClaimsBeforeTakingMemory) {
  const std::int64_t peak = memory_info("cpu").peak;
  EXPECT_THAT(reading("P6 60000 50000 255 abc"), fails(ErrorKind::value, "max_pixels is"));
  EXPECT_THAT(reading("P6 30000 30000 255 abc"), fails(ErrorKind::value, "cut off"));
  EXPECT_THAT(reading("P3 30000 30000 255 1 2"), fails(ErrorKind::value, "cut off"));
  EXPECT_THAT(reading("P5 1 99999999999999999999 9 a"), fails(ErrorKind::value, "too large"));
  EXPECT_EQ(memory_info("cpu").peak, peak);
}

TEST_F(Pnm, NamesWhatIsWrong) {
  EXPECT_THAT(reading("P5 -1 1 255 a"), fails(ErrorKind::value, "width is not a whole number"));
  EXPECT_THAT(reading("P5 0 1 255 a"), fails(ErrorKind::value, "0 pixels wide"));
  EXPECT_THAT(reading("P5 1 1 0 a"), fails(ErrorKind::value, "from 1 to 65535, not 0"));
  EXPECT_THAT(reading("P5 1 1 65536 aa"), fails(ErrorKind::value, "not 65536"));
  EXPECT_THAT(reading("P5 1 1 96 a"), fails(ErrorKind::value, "is 97, but its maxval is 96"));
  EXPECT_THAT(reading("P2 1 1 255 256"), fails(ErrorKind::value, "is 256, but its maxval"));
  EXPECT_THAT(reading("P2 2 1 255 0.5 1"), fails(ErrorKind::value, "not a whole number"));
  EXPECT_THAT(reading("P1 2 1 0 2"), fails(ErrorKind::value, "neither 0 nor 1"));
}

}  // namespace
}  // namespace tercet::test

// `tercet match` and `tercet stitch`.
#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "cli/photos.hpp"
#include "tercet/colmap.hpp"
#include "tercet/operators.hpp"
#include "tercet/reduce.hpp"
#include "tercet/sample.hpp"

namespace tercet::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Size2 kSize{200, 240};

// b lies 80 pixels to the right of a, and 24 below it.
class TwoPhotos : public PhotoTest {
 protected:
  void SetUp() override {
    put("a.png", part(140, 220, kSize));
    put("b.png", part(164, 300, kSize));
  }

  Array stitched(const std::string& out = "out.png") const {
    const Outcome outcome = on_cpu({"stitch", "a.png", "b.png", "--out", out});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_image(folder() / out);
  }
};

using MatchCommand = TwoPhotos;
using StitchCommand = TwoPhotos;

std::vector<double> homography_in(const std::string& json) {
  const std::size_t start = json.find("homography");
  const std::string text = json.substr(start, json.find("pairs") - start);
  const std::regex number("-?[0-9][-+.e0-9]*");
  std::vector<double> entries;
  for (std::sregex_iterator at(text.begin(), text.end(), number), end; at != end; ++at) {
    entries.push_back(std::stod(at->str()));
  }
  return entries;
}

Array difference(const Array& a, const Array& b) {
  return abs(astype(a, float32) - astype(b, float32));
}

TEST_F(MatchCommand, FindsTheShiftFromPhotosAndFromEitherKindOfFile) {
  on_cpu({"sift", "a.png", "b.png", "--out", ".", "--root"});
  on_cpu({"sift", "a.png", "--out", ".", "--format", "colmap"});
  const auto near = [](double value) { return DoubleNear(value, 0.01); };
  for (const auto& [a, b] : {std::pair{"a.png", "b.png"}, std::pair{"a.png.txt", "b.png.npz"},
                             std::pair{"a.png", "b.png.npz"}}) {
    const Outcome outcome = on_cpu({"match", a, b, "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(homography_in(outcome.out), ElementsAre(near(1), near(0), DoubleNear(-80, 0.5),  //
                                                        near(0), near(1), DoubleNear(-24, 0.5),  //
                                                        near(0), near(0), 1));
  }
}

TEST_F(MatchCommand, CountsAsTheLibraryDoesAndDraws) {
  const Matches expected =
      match(sift(part(140, 220, kSize)).descriptors, sift(part(164, 300, kSize)).descriptors,
            {.ratio = 0.6, .cross_check = true});
  const Outcome outcome =
      on_cpu({"match", "a.png", "b.png", "--ratio=0.6", "--cross-check", "--draw", "new/m.png"});
  EXPECT_THAT(outcome.out, HasSubstr("\n" + std::to_string(expected.size()) + " matches, "));
  EXPECT_EQ(read_image(folder() / "new/m.png").shape(), (Shape{3, 200, 240 + 5 + 240}));
}

TEST_F(MatchCommand, TrustsNoChanceInliers) {
  put("b.png", flip(part(0, 0, {120, 600}), 1));
  const Outcome outcome =
      on_cpu({"match", "a.png", "b.png", "--no-ratio", "--contrast-threshold=0.01", "--json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex(R"("matches": [0-9]{3})"),
                                 HasSubstr(R"("inliers": 0)"), HasSubstr(R"("homography": null)")));
}

TEST_F(MatchCommand, RefusesFeaturesThatCannotBeCompared) {
  on_cpu({"sift", "a.png", "--out", "plain"});
  on_cpu({"sift", "a.png", "--out", "root", "--root"});
  on_cpu({"sift", "a.png", "--out", "bare", "--no-descriptors"});
  EXPECT_TRUE(
      failed_with(on_cpu({"match", "plain/a.png.npz", "root/a.png.npz"}), 1, "differ in --root"));
  EXPECT_TRUE(failed_with(on_cpu({"match", "bare/a.png.npz", "b.png"}), 1, "no descriptors"));
  EXPECT_TRUE(
      failed_with(on_cpu({"match", "root/a.png.npz", "b.png", "--draw=m.png"}), 2, "photos"));
  EXPECT_TRUE(failed_with(on_cpu({"match", "plain", "--out=m"}), 1, "--format colmap"));
}

TEST_F(MatchCommand, KeepsTheNearestMatchOfEachFeatureOfB) {
  put("b.png", part(164, 300, {64, 64}));
  const Outcome outcome = on_cpu({"match", "a.png", "b.png", "--no-ratio", "--json"});
  const Matches all = match(sift(part(140, 220, kSize)).descriptors,
                            sift(part(164, 300, {64, 64})).descriptors, {.ratio = std::nullopt});
  const auto pairs = all.pairs.to_vector<std::int64_t>();
  const auto distances = all.distance.to_vector<float>();
  std::map<std::int64_t, std::set<std::pair<float, std::int64_t>>> rivals;
  for (std::size_t at = 0; at < distances.size(); ++at) {
    rivals[pairs[2 * at + 1]].emplace(distances[at], pairs[2 * at]);
  }
  ASSERT_LT(rivals.size(), distances.size());
  EXPECT_THAT(outcome.out, HasSubstr(R"("matches": )" + std::to_string(rivals.size()) + ","));
  for (const auto& [b, of_a] : rivals) {
    EXPECT_THAT(outcome.out, HasSubstr(R"({"a": )" + std::to_string(of_a.begin()->second) +
                                       R"(, "b": )" + std::to_string(b) + ","));
  }
}

TEST_F(MatchCommand, DescribesAPhotoAsTheFileWasDescribed) {
  on_cpu({"sift", "a.png", "--out", "plain"});
  for (const auto& [option, name] : {std::pair{"--upright", "--upright"},
                                     std::pair{"--descriptor-scale=2", "--descriptor-scale"}}) {
    on_cpu({"sift", "a.png", "--out", ".", option});
    EXPECT_THAT(
        on_cpu({"match", "a.png.npz", "a.png", "--json"}).out,
        AllOf(HasSubstr(R"("distance": 0,)"), testing::Not(ContainsRegex(R"("distance": [1-9])"))));
    EXPECT_TRUE(failed_with(on_cpu({"match", "a.png.npz", "plain/a.png.npz"}), 1,
                            std::string("differ in ") + name));
    EXPECT_TRUE(failed_with(on_cpu({"match", "b.png", "plain/a.png.npz", option}), 2,
                            std::string(name) + " must be as in 'plain/a.png.npz'"));
  }
}

TEST_F(MatchCommand, RefusesOptionsThatWouldHaveNoEffect) {
  for (const std::string option : {"--max-features=9", "--root", "--no-upscale", "--mask=a.png",
                                   "--threshold=3", "--seed=1"}) {
    EXPECT_TRUE(failed_with(on_cpu({"match", ".", "--out=m", option}), 2,
                            option.substr(0, option.find('=')) + " has no effect"));
  }
  on_cpu({"sift", "a.png", "--out", "."});
  EXPECT_TRUE(
      failed_with(on_cpu({"match", "a.png.npz", "a.png.npz", "--sigma=2"}), 2, "no effect"));
  EXPECT_EQ(on_cpu({"match", "a.png.npz", "a.png.npz", "--seed=1"}).status, 0);
}

TEST_F(MatchCommand, WritesNoListOverAPhotoOrOtherData) {
  folder().write("text.pgm", "P2 1 1 255 7");
  folder().write("scene.db", std::string("SQLite format 3") + '\0');
  for (const char* name : {"a.png", "text.pgm", "scene.db"}) {
    EXPECT_TRUE(failed_with(on_cpu({"match", ".", "--out", name}), 1, "is no match list"));
  }
}

TEST_F(MatchCommand, RefusesAnUnknownFormatBeforeItReadsAPhoto) {
  EXPECT_TRUE(failed_with(on_cpu({"match", "x", "y", "--draw=new/m.webp"}), 2, "names no format"));
  EXPECT_TRUE(failed_with(on_cpu({"stitch", "x", "y", "--out=new/m.webp"}), 2, "names no format"));
  EXPECT_THAT(folder().names(), ElementsAre("a.png", "b.png"));
}

TEST_F(MatchCommand, RefusesAMixOfItsTwoForms) {
  EXPECT_TRUE(failed_with(on_cpu({"match", "a.png"}), 2, "B is required"));
  EXPECT_TRUE(failed_with(on_cpu({"match", "."}), 2, "requires --out"));
  EXPECT_TRUE(failed_with(on_cpu({"match", ".", "--out=m", "--json"}), 2, "--json"));
  EXPECT_TRUE(failed_with(on_cpu({"match", "a.png", "b.png", "--out=m"}), 2, "--out"));
  EXPECT_TRUE(failed_with(on_cpu({"match", "a.png", "b.png", "--ratio=-1"}), 2, "ratio"));
}

TEST_F(MatchCommand, ListsAllPairsOfAFolder) {
  put("sub/blank.png", zeros({8, 8}, uint8));
  on_cpu({"sift", ".", "--out", "f", "--format", "colmap"});
  const auto of = [&](const char* name) {
    return sift(read_image(folder() / name), {.root = true}).descriptors;
  };
  MatchesByNamePair expected;
  for (const auto& [a, b] : {std::pair{"a.png", "b.png"}, std::pair{"a.png", "sub/blank.png"},
                             std::pair{"b.png", "sub/blank.png"}}) {
    expected[{a, b}] = match(of(a), of(b));
  }
  write_colmap_matches(folder() / "expected", expected);
  // The second time, the list itself lies among the features.
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(on_cpu({"match", "f", "--out", "f/matches.txt"}).status, 0);
    EXPECT_EQ(folder().read("f/matches.txt"), folder().read("expected"));
  }
  EXPECT_TRUE(failed_with(on_cpu({"match", "f", "--out", "f/a.png.txt"}), 1, "would replace"));
}

TEST_F(MatchCommand, LeavesOutWhatColmapCannotTakeAndSaysSo) {
  on_cpu({"sift", ".", "--out", "f", "--format", "colmap"});
  const std::string text = folder().read("f/a.png.txt");
  folder().write("f/my photo.png.txt", text);
  folder().write("f/cut.png.txt", text.substr(0, text.size() / 2));
  folder().write("f/comma.png.txt", std::string(text).replace(text.find('.'), 1, ","));
  const Outcome outcome = on_cpu({"match", "f", "--out", "matches.txt"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("of 1 pair"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("left out 'my photo.png': COLMAP's match list"),
                                 HasSubstr("cut.png.txt': the file is cut off"),
                                 HasSubstr("comma.png.txt': line 2 is not")));
}

TEST_F(StitchCommand, PutsThePhotoBackTogether) {
  const Array panorama = stitched();
  ASSERT_EQ(panorama.shape(), (Shape{3, 224, 320}));
  const Array error = difference(panorama, part(140, 220, {224, 320}));
  const auto region = [](const Array& image, Slice rows, Slice columns) {
    return image[{ellipsis, rows, columns}];
  };
  EXPECT_LT(mean(region(error, {24, 200}, {})).item<float>(), 0.5);
  EXPECT_EQ(max(region(error, {0, 200}, {0, 79})).item<float>(), 0) << "a alone";
  EXPECT_EQ(max(region(panorama, {0, 23}, {241, 320})).item<int>(), 0) << "neither";
}

TEST_F(StitchCommand, SpreadsAChangeOfExposureOverTheOverlap) {
  const auto dim = [](const Array& photo, int lift) { return astype(photo * 0.75 + lift, uint8); };
  put("a.png", dim(part(140, 220, kSize), 0));
  put("b.png", dim(part(164, 300, kSize), 40));
  const Array error = astype(stitched(), float32) - dim(part(140, 220, {224, 320}), 0);
  const Array lift = mean(error[{ellipsis, Slice{80, 140}, Slice{}}], {.axis = {0, 1}});
  EXPECT_NEAR(lift[60].item<float>(), 0, 0.01);
  EXPECT_NEAR(lift[280].item<float>(), 40, 1);
  // A cut would step by 40, and the narrow seam alone by 2.5.
  EXPECT_LT(max(difference(lift[Slice{61, 281}], lift[Slice{60, 280}])).item<float>(), 1.2);
}

TEST_F(StitchCommand, KeepsSixteenBitsWhereTheFormatCan) {
  put("b.png", astype(part(164, 300, kSize), uint16) * 257);
  const int wide = stitched("out.tif")[{0, 100, 10}].item<int>();
  const int narrow = coffee()[{0, 240, 230}].item<int>();
  EXPECT_EQ(wide, 257 * narrow);
  EXPECT_EQ(stitched("out.JPG").dtype(), uint8);
}

TEST_F(StitchCommand, BoundsTheCanvasOfAViewThatReachesTheHorizon) {
  // b's horizon is its column 500.
  put("a.png", part(100, 150, {300, 300}));
  put("b.png",
      warp_perspective(part(100, 150, {300, 300}),
                       asarray<float>({1, 0, 0, 0, 1, 0, 0.002F, 0, 1}, {3, 3}), {300, 520}));
  const Outcome outcome = on_cpu({"stitch", "a.png", "b.png", "--out", "out.ppm"});
  EXPECT_TRUE(failed_with(outcome, 0, "too far out"));
  // The reach is one and a half times b's diagonal of 600.3.
  EXPECT_NEAR(read_image(folder() / "out.ppm").shape().back(), 300 + 901, 3);
}

TEST_F(StitchCommand, SaysPlainlyThatPhotosDoNotOverlap) {
  for (const Array& other : {part(0, 0, {120, 600}), zeros({1, 1}, uint8)}) {
    put("b.png", other);
    EXPECT_TRUE(failed_with(on_cpu({"stitch", "a.png", "b.png", "--out", "out.png"}), 1,
                            "'a.png' and 'b.png' do not overlap"));
  }
  EXPECT_THAT(folder().names(), ElementsAre("a.png", "b.png"));
}

TEST_F(StitchCommand, PrefersItsOptionToABadEnvironment) {
  const std::vector<std::string> words{"stitch", "a.png", "b.png", "--out=o.png", "--device=cpu"};
  EXPECT_EQ(run(words, {"TERCET_DEVICE=gpu"}).err, "");
}

}  // namespace
}  // namespace tercet::test

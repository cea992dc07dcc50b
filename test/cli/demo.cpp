#include <algorithm>
#include <array>
#include <cstdint>
#include <regex>

#include "cli/photos.hpp"
#include "tercet/image.hpp"
#include "tercet/view.hpp"

namespace tercet::test {
namespace {

using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::array kPictures{"keypoints.png", "patches.png", "pooled.png",
                               "warped.png",    "matches.png", "panorama.png"};
constexpr const char* kRecovered = "[0-9]{3} inliers; known homography found within 0\\.[0-9]+ px";

// The last column of the table's rows for a device.
std::vector<std::string> results_on(const std::string& device, const Outcome& outcome) {
  const std::regex row(" " + device + " +(?:[0-9.]+ ms|-) +(.*)");
  return {std::sregex_token_iterator(outcome.out.begin(), outcome.out.end(), row, 1), {}};
}

class Demo : public PhotoTest {
 protected:
  Outcome run_on_cpu(const Array& photo, const std::string& name = "photo.png") const {
    write_image(folder() / name, photo);
    return run({"demo", name, "--device", "cpu"});
  }

  Array picture(const std::string& name) const {
    return read_image(folder() / "tercet-demo" / name);
  }
};

void expect_agreement(const std::vector<std::string>& results) {
  ASSERT_THAT(results, ElementsAre(HasSubstr("agree within 0.05 px"), "identical", "identical",
                                   testing::MatchesRegex("identical|.* by up to 1"),
                                   ContainsRegex(kRecovered)));
  const int agreeing = std::stoi(results[0]);
  const int all = std::stoi(results[0].substr(results[0].find("of") + 2));
  EXPECT_GE(agreeing, 0.99 * all);
  EXPECT_LE(agreeing, all);
}

TEST_F(Demo, RunsTheShippedPhotoOnEveryDevice) {
  const Outcome outcome = run({"demo"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Rachel Michetti (CC0), 600x400"));
  EXPECT_THAT(results_on("cpu", outcome),
              ElementsAre(ContainsRegex("^[0-9]{3,} features"), "3x150x1600 uint8",
                          "3x66x100 uint8", "1x3x400x600 uint8", ContainsRegex(kRecovered)));
  for (const Device& device : devices()) {
    if (device.backend() != "cpu") expect_agreement(results_on(device.id(), outcome));
  }
  for (const std::string name : kPictures) {
    EXPECT_THAT(outcome.out, HasSubstr("wrote tercet-demo/" + name));
    EXPECT_GE(picture(name).shape().back(), 550);
  }
}

TEST_F(Demo, DrawsWhatTheOpsFound) {
  // A bright square on a dark ground.
  constexpr int kSide = 200;
  std::vector<std::uint8_t> values(kSide * kSide, 40);
  for (int y = 91; y < 109; ++y) std::fill_n(&values[y * kSide + 91], 18, 200);
  ASSERT_EQ(run_on_cpu(asarray(values, {kSide, kSide})).status, 0);

  const auto red = [&](const char* name) {
    return slice(picture(name), 0, {.stop = 1}).to_vector<std::uint8_t>();
  };
  // The pooling windows are 2x2, so the square grows by a pixel on each side.
  EXPECT_EQ(std::ranges::count(red("pooled.png"), 200), 20 * 20);
  EXPECT_EQ(std::ranges::count(red("patches.png"), 200), 18 * 18);
  EXPECT_EQ(red("warped.png").front(), 0);
  EXPECT_EQ(red("warped.png")[100 * kSide + 100], 200);
  EXPECT_EQ(red("keypoints.png").front(), 40);
  EXPECT_NE(red("keypoints.png")[100 * kSide + 100], 200) << "a mark starts at the square's centre";
}

TEST_F(Demo, StitchesTwoPhotosIfTheyOverlap) {
  put("a.png", part(140, 220, {200, 240}));
  put("b.png", part(164, 300, {200, 240}));
  put("c.png", part(0, 0, {48, 48}));
  put("d.png", part(160, 260, {48, 48}));
  EXPECT_THAT(on_cpu({"demo", "c.png", "d.png"}).out,
              testing::AllOf(HasSubstr("no overlap"), Not(HasSubstr("panorama.png"))));
  EXPECT_THAT(on_cpu({"demo", "a.png", "b.png"}).out, ContainsRegex("[0-9]{2} inliers\n"));
  EXPECT_EQ(picture("panorama.png").shape(), (Shape{3, 224, 320}));
}

TEST_F(Demo, CopesWithTinyAndThinPhotos) {
  for (const Shape& shape : {Shape{1, 1}, Shape{1, 700}, Shape{700, 1}, Shape{4, 2, 3}}) {
    const Outcome outcome = run_on_cpu(zeros(shape, uint8));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("0 features"));
    EXPECT_EQ(picture("warped.png").shape().back(), shape.back());
  }
}

TEST_F(Demo, ScalesSixteenBitsToEight) {
  ASSERT_EQ(run_on_cpu(asarray<std::uint16_t>({0, 100 * 257, 65535}, {3, 1, 1})).status, 0);
  EXPECT_THAT(picture("pooled.png").to_vector<std::uint8_t>(), ElementsAre(0, 100, 255));
}

TEST_F(Demo, ShrinksAHugePhotoAndSaysSo) {
  const Outcome outcome =
      run_on_cpu(broadcast_to(asarray<std::uint8_t>({90}, {1, 1}), {2401, 3601}), "huge.jpg");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("huge.jpg, 3601x2401, shrunk to 1801x1201"));
  const Array last_row = slice(picture("keypoints.png"), 1, {.start = 1200});
  EXPECT_EQ(last_row.to_vector<std::uint8_t>(), std::vector<std::uint8_t>(3 * 1801, 90));
}

TEST_F(Demo, MakesTheFolderAndPrintsOddNamesAsText) {
  write_image(folder() / "caf\xe9 {}\x1b.png", zeros({8, 8}, uint8));
  const Outcome outcome = run({"demo", "caf\xe9 {}\x1b.png", "--out", "a\tb/c", "--device", "cpu"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(R"(caf\xe9 {}\x1b.png)"));
  EXPECT_THAT(outcome.out, HasSubstr(R"(wrote a\x09b/c/warped.png)"));
  EXPECT_TRUE(exists(folder() / "a\tb/c/warped.png"));
}

TEST_F(Demo, NamesABadPhotoAndWritesNothing) {
  write_image(folder() / "cut.jpg", zeros({64, 64}, uint8));
  resize_file(folder() / "cut.jpg", 300);
  EXPECT_TRUE(failed_with(run({"demo", "cut.jpg"}), 1, "'cut.jpg': the file is cut off"));
  EXPECT_TRUE(failed_with(run({"demo", "absent.jpg"}), 1, "'absent.jpg': No such file"));
  EXPECT_THAT(folder().names(), ElementsAre("cut.jpg"));
}

TEST_F(Demo, NamesAFolderThatItCannotMake) {
  folder().write("taken", "a file");
  EXPECT_TRUE(failed_with(run({"demo", "--out", "taken"}), 1, "cannot make the folder 'taken'"));
}

TEST_F(Demo, GoesOnPastAPictureThatItCannotWrite) {
  create_directories(folder() / "tercet-demo/keypoints.png");
  EXPECT_TRUE(failed_with(run_on_cpu(zeros({8, 8}, uint8)), 1, "keypoints.png': it is a folder"));
  EXPECT_EQ(picture("warped.png").shape(), (Shape{3, 8, 8}));
}

TEST_F(Demo, TakesItsDeviceFromTheEnvironmentUnlessGivenOne) {
  put("a.png", part(0, 0, {8, 8}));
  const Outcome outcome = run({"demo", "a.png"}, {"TERCET_DEVICE=cpu"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, Not(ContainsRegex("cuda:|opencl:")));
  EXPECT_TRUE(failed_with(run({"demo"}, {"TERCET_DEVICE=gpu"}), 1, "TERCET_DEVICE is 'gpu'"));
  EXPECT_EQ(run({"demo", "a.png", "--device", "cpu"}, {"TERCET_DEVICE=gpu"}).status, 0);
}

TEST_F(Demo, AFailingDeviceHidesNoOther) {
  // PoCL, whose CPU devices have these names, can be told to refuse every kernel.
  const std::vector<Device> all = devices();
  const auto pocl = std::ranges::find_if(all, [](const Device& device) {
    return device.backend() == "opencl" &&
           (device.name().starts_with("pthread-") || device.name().starts_with("cpu-"));
  });
  if (pocl == all.end()) GTEST_SKIP() << "there is no PoCL device";

  put("a.png");
  const Outcome outcome =
      run({"demo", "a.png", "--device", pocl->id()}, {"POCL_EXTRA_BUILD_FLAGS=-no-such-option"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("on " + pocl->id() + ", sift: "));
  EXPECT_THAT(results_on(pocl->id(), outcome), testing::AllOf(testing::SizeIs(5), Each("failed")));
  EXPECT_THAT(results_on("cpu", outcome), testing::AllOf(testing::SizeIs(5), Each(Not("failed"))));
  for (const char* name : kPictures) EXPECT_TRUE(exists(folder() / "tercet-demo" / name));
}

}  // namespace
}  // namespace tercet::test

// Runs the programs of examples/ on each device, and checks what they write.
#include <array>
#include <cstdlib>
#include <set>

#include "io/scratch_folder.hpp"
#include "support/device_test.hpp"
#include "support/features.hpp"

namespace tercet::test {
namespace {

class Examples : public DeviceTest {
 protected:
  // Returns what it prints. The programs lie in a folder beside that of the tests.
  std::string run(const std::string& name, const std::string& arguments) const {
    const auto program =
        std::filesystem::canonical("/proc/self/exe").parent_path() / "../examples" / name;
    setenv("EXAMPLE", program.c_str(), 1);
    setenv("EXAMPLE_FOLDER", folder.path().c_str(), 1);
    const std::string command = R"(cd "$EXAMPLE_FOLDER" && TERCET_DEVICE=)" + device().id() +
                                R"( "$EXAMPLE" )" + arguments + " >printed";
    // NOLINTNEXTLINE(bugprone-command-processor): the command is this test's own.
    EXPECT_EQ(std::system(command.c_str()), 0) << name;
    return folder.read("printed");
  }

  ScratchFolder folder;
};
TERCET_DEVICE_SUITE(Examples);

TEST_P(Examples, KMeansPaintsAPhotoInEightColours) {
  const Array small = photo().on("cpu")[{ellipsis, Slice{.step = 3}, Slice{.step = 3}}];
  write_image(folder / "photo.png", small);
  run("kmeans", "photo.png painted.png");

  const Tensor before = small, after = read_image(folder / "painted.png");
  ASSERT_EQ(after.shape(), before.shape());
  const Index pixels = before.size() / 3;
  std::set<std::array<Number, 3>> colours;
  Number squares = 0;
  for (Index at = 0; at < pixels; ++at)
    colours.insert({after[at], after[pixels + at], after[2 * pixels + at]});
  for (Index at = 0; at < before.size(); ++at)
    squares += (after[at] - before[at]) * (after[at] - before[at]);
  EXPECT_EQ(colours.size(), 8);
  // Eight colours on a regular grid would be off by about 35.
  EXPECT_LT(squares / before.size(), 14 * 14);
}

TEST_P(Examples, CornersFindsThoseOfARectangle) {
  Array picture = zeros({3, 60, 80}, uint8, "cpu");
  picture.set({ellipsis, Slice{20, 40}, Slice{30, 70}}, 200);
  write_image(folder / "rectangle.png", picture);
  run("corners", "rectangle.png marked.png");

  const Array marked = read_image(folder / "marked.png", {.device = "cpu"});
  for (const int y : {20, 39}) {
    for (const int x : {30, 69}) {
      EXPECT_TRUE(equal(marked[{ellipsis, y, x}], {{3}, uint8, {0, 255, 0}})) << x << ", " << y;
    }
  }
  EXPECT_TRUE(equal(marked[{ellipsis, 30, 50}], {{3}, uint8, {200, 200, 200}}));
}

TEST_P(Examples, RegressionRecoversItsModel) {
  const std::string printed = run("regression", "model.npz");
  EXPECT_NE(printed.find("weights: Array([ 2. , -3. ,  0.5]"), std::string::npos) << printed;
  const NamedArrays model = load_all(folder / "model.npz");
  ASSERT_EQ(model.size(), 2);
  // The noise leaves an error of 0.1 / sqrt(10000) in each.
  EXPECT_TRUE(close(model[0].second, float32, {{3}, float32, {2, -3, 0.5}}, 0.004));
  EXPECT_TRUE(close(model[1].second, float32, {{}, float32, {4}}, 0.004));
}

}  // namespace
}  // namespace tercet::test

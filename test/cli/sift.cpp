#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/photos.hpp"
#include "tercet/colmap.hpp"

namespace tercet::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kJournal = ".tercet-journal";

class SiftCommand : public PhotoTest {
 protected:
  Outcome sift_folder(std::vector<std::string> options = {},
                      const std::vector<std::string>& runner = {}) const {
    options.insert(options.begin(), {"sift", "in", "--out", "out"});
    return on_cpu(options, runner);
  }

  void put_many(int count) const {
    for (int number = 0; number < count; ++number)
      put("in/" + std::to_string(number) + ".png", part(200, 300, {80, 100}));
  }
};

TEST_F(SiftCommand, PassesEveryOptionOn) {
  Array mask = zeros({120, 160}, uint8, "cpu");
  mask.set(Slice{.start = 30}, 1);
  put("mask.png", mask);
  put("in/a.png");
  const Outcome outcome = sift_folder(
      {"--n-layers=4", "--contrast-threshold=0.01", "--edge-threshold=12", "--sigma=1.2",
       "--no-upscale", "--max-features=9", "--mask=mask.png", "--upright", "--root",
       "--descriptor-scale=1.5", "--max-memory=100000000", "--no-orientation"});
  EXPECT_EQ(outcome.out, "wrote 9 features of 1 photo to out\n") << outcome.err;

  const SiftOptions options{4, 0.01, 12, 1.2, false, 9, mask, true, true, 1.5};
  const Features saved = load_features(folder() / "out/a.png.npz");
  EXPECT_TRUE(saved.options == options);
  EXPECT_FALSE(saved.orientation_applied);
  EXPECT_EQ(saved.descriptors.to_vector<std::uint8_t>(),
            sift(part(160, 260), options).descriptors.to_vector<std::uint8_t>());

  ASSERT_EQ(sift_folder({"--no-descriptors"}).status, 0);
  EXPECT_EQ(load_features(folder() / "out/a.png.npz").descriptors.size(), 0);
}

TEST_F(SiftCommand, GivesColmapRootDescriptorsOfThePixelsAsStored) {
  create_directory(folder() / "in");
  write_image(folder() / "in/a.jpg", part(160, 260));
  write_colmap_features(folder() / "expected",
                        sift(read_image(folder() / "in/a.jpg"), {.root = true}));
  // EXIF data that says to turn the photo by a quarter.
  using namespace std::string_literals;
  const std::string exif =
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  folder().write("in/a.jpg", folder().read("in/a.jpg").insert(2, exif));

  ASSERT_EQ(sift_folder({"--format", "colmap"}).status, 0);
  EXPECT_EQ(folder().read("out/a.jpg.txt"), folder().read("expected"));
  ASSERT_EQ(sift_folder().status, 0);
  const Features upright = load_features(folder() / "out/a.jpg.npz");
  EXPECT_EQ(upright.image_size.height, 160);
  EXPECT_TRUE(upright.orientation_applied);
}

TEST_F(SiftCommand, WalksFoldersAndKeepsNamesApart) {
  for (const char* name :
       {"a.jpg", "a.png", "day 2/Ünï.JPG", "._a.jpg", ".cache/b.png", "c.HEIC"}) {
    put(std::string("in/") + name);
  }
  create_directory_symlink(folder() / "in", folder() / "in/loop");
  const Outcome outcome = sift_folder({"in/a.jpg"});
  EXPECT_TRUE(failed_with(outcome, 0, "note: left out 2 files"));
  EXPECT_THAT(outcome.err, HasSubstr(".heic"));
  EXPECT_THAT(files_in("out"),
              ElementsAre(kJournal, "a.jpg.npz", "a.png.npz", "day 2/Ünï.JPG.npz"));
  EXPECT_THAT(sift_folder({"--format=colmap"}).err, HasSubstr("rename 'in/day 2/Ünï.JPG'"));
}

TEST_F(SiftCommand, NamesPhotosFromACommonFolderIfTheyWouldCollide) {
  put("trip/one/a.png");
  put("trip/two/deep/a.png");
  const Outcome outcome = on_cpu({"sift", "trip/one/", "trip/two/deep/a.png", "--out", "out"});
  EXPECT_TRUE(failed_with(outcome, 0, "share a name"));
  EXPECT_THAT(files_in("out"), ElementsAre(kJournal, "one/a.png.npz", "two/deep/a.png.npz"));
}

TEST_F(SiftCommand, SkipsOnlyWhatIsStillRight) {
  for (const std::string format : {"npz", "colmap"}) {
    const std::string flag = "--format=" + format;
    const std::string first = format == "npz" ? "out/0.png.npz" : "out/0.png.txt";
    const auto redoes_one = AllOf(HasSubstr("of 1 photo"), HasSubstr("skipped 1"));
    put_many(2);
    EXPECT_THAT(sift_folder({flag}).out, AllOf(HasSubstr("2 photos"), Not(HasSubstr("skipped"))));
    EXPECT_THAT(sift_folder({flag}).out, AllOf(HasSubstr("0 photos"), HasSubstr("skipped 2")));

    const auto time = last_write_time(folder() / "in/1.png");
    put("in/1.png", part(0, 0));
    last_write_time(folder() / "in/1.png", time);
    EXPECT_THAT(sift_folder({flag}).out, redoes_one) << "another photo";
    resize_file(folder() / first, 10);
    EXPECT_THAT(sift_folder({flag}).out, redoes_one) << "a damaged result";

    EXPECT_THAT(sift_folder({flag, "--sigma=1.7"}).out, HasSubstr("2 photos"));
    EXPECT_THAT(sift_folder({flag}).out, HasSubstr("2 photos"));
  }
}

TEST_F(SiftCommand, NamesFeatureFilesWhosePhotoIsGone) {
  for (const char* name : {"in/a.png", "in/b.png", "in/day/c.png"}) put(name, zeros({8, 8}, uint8));
  sift_folder();
  sift_folder({"--format=colmap"});
  folder().write("out/matches.txt", "a.png b.png\n");
  EXPECT_EQ(on_cpu({"sift", "in/a.png", "--out", "out"}).err, "") << "the others are still there";
  remove(folder() / "in/day/c.png");
  const Outcome outcome = sift_folder();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("delete 'out/day/c.png.npz'"),
                                 HasSubstr("delete 'out/day/c.png.txt'"), Not(HasSubstr("b.png"))));
}

TEST_F(SiftCommand, TakesNoneOfItsOwnFilesForPhotos) {
  put("in/a.png");
  for (const char* out : {"in", "in/features"}) {
    EXPECT_THAT(on_cpu({"sift", "in", "--out", out}).out, HasSubstr("of 1 photo"));
    EXPECT_THAT(on_cpu({"sift", "in", "--out", out, "--draw"}).out, HasSubstr("of 1 photo"));
    const Outcome again = on_cpu({"sift", "in", "--out", out, "--draw"});
    EXPECT_THAT(again.out, AllOf(HasSubstr("0 photos"), HasSubstr("skipped 1")));
    EXPECT_EQ(again.err, "");
  }
  EXPECT_EQ(read_image(folder() / "in/a.png.keypoints.jpg").shape(), (Shape{3, 120, 160}));
}

TEST_F(SiftCommand, GoesOnPastBadFilesAndListsThem) {
  put_many(3);
  resize_file(folder() / "in/0.png", 300);
  const Outcome outcome = sift_folder({"absent.jpg"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("of 2 photos"), HasSubstr("2 failed")));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("'in/0.png': the file is cut off"),
                                 HasSubstr("'absent.jpg': No such file")));
  EXPECT_THAT(files_in("out"), ElementsAre(kJournal, "1.png.npz", "2.png.npz"));

  put("mask.png", zeros({4, 4}, uint8));
  EXPECT_THAT(sift_folder({"--mask=mask.png"}).err, HasSubstr("in 'in/2.png', sift: "));
}

TEST_F(SiftCommand, StopsOnAFullDiskAndLeavesNoPartOfAFile) {
  put_many(8);
  const Outcome outcome = sift_folder({}, {"prlimit", "--fsize=2000"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("File too large"), HasSubstr("stopped with 4 photos")));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

TEST_F(SiftCommand, ReadsEveryPhotoWhenNoThreadCanStart) {
  put_many(5);
  // A new thread's stack has the size of the limit, for which there is no room here.
  const Outcome outcome = sift_folder({}, {"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "prlimit",
                                           "--stack=8000000000", "--as=4000000000"});
  if (outcome.err.starts_with("prlimit: ")) GTEST_SKIP() << outcome.err;
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(" of 5 photos"));
}

TEST_F(SiftCommand, ASignalLeavesWholeFilesAndTheNextRunGoesOn) {
  put_many(30);
  const std::string kill_at_first_file =
      R"sh((until [ -d out ] && [ "$(ls -A out)" ]; do kill -0 $$ || exit; done; kill $$) &
           exec "$@")sh";
  const Outcome stopped = sift_folder({}, {"sh", "-c", kill_at_first_file, "sh"});
  // The run may have ended before the signal came.
  EXPECT_THAT(stopped.status, testing::AnyOf(-SIGTERM, 0));
  const std::vector<std::string> files = files_in("out");
  for (const std::string& name : files) {
    if (name == kJournal) continue;
    EXPECT_GT(load_features(folder() / "out" / name).size(), 0);
  }
  EXPECT_THAT(sift_folder().out, HasSubstr("skipped " + std::to_string(files.size() - 1)));
}

TEST_F(SiftCommand, ShowsProgressOnlyOnATerminal) {
  put_many(2);
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (terminal < 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "there are no pseudo-terminals";
  sift_folder({}, {"sh", "-c", R"(exec "$@" 2>"$0")", ptsname(terminal)});
  std::string shown(1000, '\0');
  EXPECT_GT(read(terminal, shown.data(), shown.size()), 0);
  close(terminal);
  EXPECT_THAT(shown, HasSubstr("0 of 2 photos"));
  EXPECT_EQ(sift_folder({"--root"}).err, "");
}

TEST_F(SiftCommand, RefusesBadUsageBeforeAnyWork) {
  create_directory(folder() / "in");
  EXPECT_TRUE(failed_with(on_cpu({"sift", "in"}), 2, "--out is required"));
  EXPECT_TRUE(failed_with(sift_folder({"--format=xml"}), 2, "xml"));
  EXPECT_TRUE(failed_with(sift_folder({"--sigma=99"}), 2, "sigma"));
  EXPECT_TRUE(failed_with(sift_folder({"--format=colmap", "--no-descriptors"}), 2, "needs desc"));
  EXPECT_TRUE(failed_with(sift_folder(), 1, "found no photos"));
  EXPECT_THAT(folder().names(), ElementsAre("in"));
}

}  // namespace
}  // namespace tercet::test

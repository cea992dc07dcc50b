// The command line as a whole, and `tercet devices`.
#include "cli/command.hpp"
#include "tercet/device.hpp"

namespace tercet::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

using Usage = CommandTest;
using Devices = CommandTest;

TEST_F(Usage, PrintsTheLibrarysVersion) {
  const Outcome outcome = run({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "tercet " + std::string(version()) + "\n");
}

TEST_F(Usage, HelpsWithoutRunningAnything) {
  EXPECT_THAT(run({"--help"}).out, AllOf(HasSubstr("devices"), HasSubstr("demo")));
  const Outcome outcome = run({"demo", "--help"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("PHOTO"), HasSubstr("--out"), HasSubstr("--device")));
  EXPECT_THAT(folder().names(), testing::IsEmpty());
}

TEST_F(Usage, MistakesGetStatusTwo) {
  EXPECT_TRUE(failed_with(run({}), 2, "subcommand is required"));
  EXPECT_TRUE(failed_with(run({"dmeo"}), 2, "dmeo"));
  EXPECT_TRUE(failed_with(run({"devices", "--jsno"}), 2, "--jsno"));
  EXPECT_TRUE(failed_with(run({"demo", "--out"}), 2, "--out"));
  EXPECT_TRUE(failed_with(run({"demo", ""}), 2, "the path is empty"));
  EXPECT_TRUE(failed_with(run({"demo", "--out", ""}), 2, "the path is empty"));
  EXPECT_TRUE(failed_with(run({"demo", "a.png", "b.png", "c.png"}), 2, "c.png"));
  EXPECT_TRUE(failed_with(run({"demo", "--device", "gpu"}), 2, "'gpu' is not a device"));
  EXPECT_TRUE(failed_with(run({"demo", "--device", "cpu:1"}), 2, "there is no cpu:1"));
  EXPECT_THAT(folder().names(), testing::IsEmpty());
}

TEST_F(Usage, MessagesCarryNoControlCodes) {
  EXPECT_TRUE(failed_with(run({"\x1b[2J"}), 2, R"(\x1b[2J)"));
  EXPECT_TRUE(failed_with(run({"demo", "é\n\xc2\x9b\xff\xed\xa0\x80\xc0\xaf😀\xe2\x82"}), 1,
                          R"('é\x0a\xc2\x9b\xff\xed\xa0\x80\xc0\xaf😀\xe2\x82')"));
}

TEST_F(Devices, ListsEveryDeviceAndExplainsEveryMissingBackend) {
  const Outcome outcome = run({"devices"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, StartsWith("cpu "));
  for (const Device& device : devices()) {
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(device.id()), HasSubstr(device.name())));
  }
  for (const BackendInfo& backend : backends()) {
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(backend.name), HasSubstr(backend.problem)));
  }
}

TEST_F(Devices, CanListJustOne) {
  EXPECT_THAT(run({"devices", "--device", "cpu"}).out, MatchesRegex("cpu [^\n]*\n"));
}

TEST_F(Devices, StillListsThemIfTheEnvironmentNamesNone) {
  const Outcome outcome = run({"devices"}, {"TERCET_DEVICE=gpu"});
  EXPECT_TRUE(failed_with(outcome, 1, "TERCET_DEVICE is 'gpu'"));
  EXPECT_THAT(outcome.out, StartsWith("cpu "));
}

}  // namespace
}  // namespace tercet::test

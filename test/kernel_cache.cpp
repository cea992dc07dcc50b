// The disk cache of compiled kernels, as fresh processes see it.
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "io/scratch_folder.hpp"
#include "support/device_test.hpp"

namespace tercet::test {
namespace {

namespace fs = std::filesystem;

// A file that is written again gets another inode, as it is replaced by a rename.
using Listing = std::map<std::string, ino_t>;

class KernelCache : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (is_cpu()) GTEST_SKIP() << "the CPU compiles nothing";
  }

  // Starts this program again, to run only the test that computes an expression.
  static pid_t start(const fs::path& cache, int length) {
    const std::string program = fs::canonical("/proc/self/exe");
    const std::string filter = "--gtest_filter=KernelCache.ComputesAnExpression/" + GetParam();
    const std::string setting = "TERCET_KERNEL_CACHE=" + cache.string();
    const std::string size = "TERCET_TEST_LENGTH=" + std::to_string(length);
    const pid_t child = fork();
    if (child != 0) return child;
    execlp("env", "env", "-u", "GTEST_TOTAL_SHARDS", "-u", "GTEST_SHARD_INDEX", setting.c_str(),
           size.c_str(), program.c_str(), filter.c_str(), "--gtest_brief=1", nullptr);
    std::_Exit(1);
  }

  static bool succeeds(pid_t child) {
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
  }

  Listing listing() const {
    Listing files;
    for (const std::string& name : folder.names()) {
      struct stat about{};
      stat((folder / name).c_str(), &about);
      files[name] = about.st_ino;
    }
    return files;
  }

  ScratchFolder folder;
};
TERCET_DEVICE_SUITE(KernelCache);

TEST_P(KernelCache, ComputesAnExpression) {
  const char* setting = std::getenv("TERCET_TEST_LENGTH");
  const int length = setting != nullptr ? std::stoi(setting) : 5;
  const Array x = upload(Tensor::filled({length}, float32, 2));
  EXPECT_TRUE(equal(x * length, Tensor::filled({length}, float32, 2 * length)));
}

TEST_P(KernelCache, ProcessesRaceToFillItAndLaterOnesCompileNothing) {
  const std::array racers{start(folder.path(), 5), start(folder.path(), 5),
                          start(folder.path(), 5)};
  for (const pid_t racer : racers) EXPECT_TRUE(succeeds(racer));
  const Listing filled = listing();
  EXPECT_EQ(filled.size(), 1);

  EXPECT_TRUE(succeeds(start(folder.path(), 1234))) << "with another shape and scalar";
  EXPECT_EQ(listing(), filled);
}

TEST_P(KernelCache, ADamagedFileIsReplaced) {
  ASSERT_TRUE(succeeds(start(folder.path(), 5)));
  ASSERT_EQ(folder.names().size(), 1);
  const std::string name = *folder.names().begin(), whole = folder.read(name);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() - 100), flipped, std::string()}) {
    folder.write(name, damaged);
    const Listing before = listing();
    EXPECT_TRUE(succeeds(start(folder.path(), 5)));
    EXPECT_NE(listing(), before);
  }
}

TEST_P(KernelCache, AFolderThatCannotBeWrittenDoesNoHarm) {
  // Permissions do not stop root, but a file in the folder's place does.
  EXPECT_TRUE(succeeds(start(folder.write("file", "") / "cache", 5)));
  fs::create_directory(folder / "locked");
  fs::permissions(folder / "locked", fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_TRUE(succeeds(start(folder / "locked", 5)));
}

}  // namespace
}  // namespace tercet::test

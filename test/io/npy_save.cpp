#include <sys/stat.h>

#include "io/file_size_limit.hpp"
#include "io/npy_fixtures.hpp"

namespace tercet::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Save : public testing::Test {
 protected:
  template <class... Arguments>
  std::string saved(const Arguments&... arguments) const {
    save(path, arguments...);
    return folder.read("data");
  }
  std::function<void()> saving(const NamedArrays& arrays) const {
    return [this, arrays] { save(path, arrays); };
  }

  ScratchFolder folder;
  std::filesystem::path path = folder / "data";
};

TEST_F(Save, WritesTheSameBytesAsNumPy) {
  NamedArrays cases = sample_of_each_dtype();
  cases.emplace_back("scalar", asarray({2.5}, {}));
  cases.emplace_back("vector", counting({12}));
  cases.emplace_back("empty", zeros({0, 3}));
  cases.emplace_back("long_header", zeros({0, 100, 100, 100, 100, 100, 100, 100}, bfloat16));
  for (const auto& [name, array] : cases) EXPECT_EQ(saved(array), numpy_bytes(name + ".npy"));
  EXPECT_EQ(saved(NamedArrays()), numpy_bytes("nothing.npz"));
  EXPECT_THAT(folder.names(), ElementsAre("data"));
}

TEST_F(Save, ArchivesKeepNamesOrderAndBits) {
  NamedArrays arrays = sample_of_each_dtype();
  for (const char* name : {"größe 温度", "a/b.c", "folder/", "/root", "z", "z.npy", "007", ""}) {
    arrays.emplace_back(name, counting({std::ssize(arrays)}));
  }
  arrays.emplace_back(std::string(65531, 'n'), zeros({3, 0}));
  for (const bool compress : {false, true}) {
    save(path, arrays, {.compress = compress});
    EXPECT_EQ(contents(load_all(path)), contents(arrays));
  }
}

TEST_F(Save, CompressesOnlyWhenAsked) {
  // Zeros come close to the greatest ratio that loading believes.
  const NamedArrays arrays{{"x", zeros({8'000'000}, uint8)}};
  EXPECT_GT(saved(arrays).size(), 8'000'000);
  EXPECT_LT(saved(arrays, SaveOptions{.compress = true}).size(), 8'200);
  EXPECT_EQ(load_all(path).at(0).second.size(), 8'000'000);
}

TEST_F(Save, ArchivesHoldNoTimeOfSaving) {
  const NamedArrays arrays = sample_of_each_dtype();
  for (const bool compress : {false, true}) {
    const std::string file = saved(arrays, SaveOptions{compress});
    EXPECT_EQ(file, saved(arrays, SaveOptions{compress}));
    constexpr int kTimeAndDate = 10;
    EXPECT_EQ(file.substr(kTimeAndDate, 4), numpy_bytes("stored.npz").substr(kTimeAndDate, 4));
  }
}

TEST_F(Save, TakesViewsOnAnyDevice) {
  for (const Device& device : devices()) {
    // Megabytes, so that each is written in several pieces, which end within different axes.
    const Array x = counting({2, 1100, 1001}).to_device(device);
    const NamedArrays views{
        {"plain", x},
        {"transposed", permute_dims(x, {2, 0, 1})},
        {"reversed", slice(reshape(x, {2, -1}), 1, {.step = -1})},
        {"broadcast", broadcast_to(slice(x, 1, {.start = -1}), {3, 2, 5, 1001})}};
    save(path, views);
    EXPECT_TRUE(contents(load_all(path)) == contents(views)) << device.id();
    save(path, views[1].second);
    EXPECT_TRUE(contents(load(path)) == contents(views[1].second)) << device.id();
  }
}

TEST_F(Save, MakesNoWholeCopyOfAView) {
  const Array view = broadcast_to(counting({1024}), {8 << 10, 1024});  // 32 MiB.
  const Array ballast = empty({memory_info().peak}, uint8);  // Any more memory raises the peak.
  const std::int64_t before = memory_info().peak;
  save(path, {{"a", view}, {"b", view}});
  EXPECT_LT(memory_info().peak - before, 8 << 20);
}

TEST_F(Save, RefusesBadNamesAndLeavesNoFile) {
  const Array x = sample(int8);
  EXPECT_THAT(saving({{"a", x}, {"b", x}, {"a", x}}),
              fails(ErrorKind::value, "data': two arrays are named 'a'"));
  EXPECT_THAT(saving({{"a", x}, {"caf\xe9", x}}), fails(ErrorKind::value, "2 is not UTF-8"));
  EXPECT_THAT(saving({{"bell\a", x}}), fails(ErrorKind::value, "control character"));
  EXPECT_THAT(saving({{std::string("a\0b", 3), x}}), fails(ErrorKind::value, "null character"));
  EXPECT_THAT(saving({{std::string(65532, 'n'), x}}), fails(ErrorKind::value, "too long"));
  EXPECT_THAT(saving({{"a", Array()}}), fails(ErrorKind::value, "arrays[0] is null"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST_F(Save, RefusesMisuseOfTheCAbi) {
  const Array x = sample(int8);
  const tercet_array* handle = x.handle();
  const char* no_name = nullptr;
  tercet_save_options options;
  ASSERT_EQ(tercet_save_options_init(&options, sizeof options), TERCET_OK);
  options.compress = 1;
  EXPECT_EQ(tercet_save(path.c_str(), handle, &options), TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_save(nullptr, handle, nullptr), TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_save_all(path.c_str(), nullptr, &handle, 1, nullptr), TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_save_all(path.c_str(), &no_name, &handle, 1, nullptr), TERCET_ERROR_VALUE);
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST_F(Save, RefusesAPlaceThatCannotTakeAFile) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THAT(saving({}), fails(ErrorKind::value, "data': it is not a regular file"));
  EXPECT_THAT([&] { save(folder.path(), sample(int8)); }, fails(ErrorKind::value, "is a folder"));
}

TEST_F(Save, KeepsTheOldFileIfWritingFails) {
  folder.write("data", "old");
  // The small array fails only when it is flushed, and the large one while it is written.
  for (const std::int64_t size : {10, 100'000}) {
    const Array x = counting({size});
    for (const std::function<void()>& write :
         std::vector<std::function<void()>>{[&] { save(path, x); }, saving({{"x", x}}),
                                            [&] { save(path, {{"x", x}}, {.compress = true}); }}) {
      const auto write_to_full_disk = [&] {
        const FileSizeLimit limit(100);
        write();
      };
      EXPECT_THAT(write_to_full_disk, fails(ErrorKind::runtime, "data': File too large"));
      EXPECT_EQ(folder.read("data"), "old");
    }
  }
  EXPECT_THAT(folder.names(), ElementsAre("data"));
}

}  // namespace
}  // namespace tercet::test

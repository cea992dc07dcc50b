#include <sys/stat.h>

#include "io/npy_fixtures.hpp"

namespace tercet::test {
namespace {

// Where some fields lie in an entry of a ZIP archive's central directory.
enum Field : std::uint8_t { kFlags = 8, kMethod = 10, kStoredSize = 20, kSize = 24 };

std::string little(std::uint32_t value, int count) {
  return bytes_of(value, count, std::endian::little);
}

std::string with_first_entry(std::string archive, Field field, const std::string& bytes) {
  return archive.replace(archive.find("PK\1\2") + field, bytes.size(), bytes);
}

std::string replaced(std::string file, std::string_view old, std::string_view fresh) {
  for (auto at = file.find(old); at != std::string::npos; at = file.find(old, at + fresh.size())) {
    file.replace(at, old.size(), fresh);
  }
  return file;
}

// The data of sample(int16) under another header.
std::string with_header(const std::string& dictionary) {
  return "\x93NUMPY" + little(1, 2) + little(dictionary.size(), 2) + dictionary +
         numpy_bytes("int16.npy").substr(128);
}

std::string with_shape(const std::string& shape) {
  return with_header("{'descr': '<i2', 'fortran_order': False, 'shape': " + shape + "}");
}

class Load : public testing::Test {
 protected:
  Array read(std::string_view file) const { return load(folder.write("data", file)); }
  NamedArrays read_all(std::string_view file) const { return load_all(folder.write("data", file)); }
  std::function<void()> reading(std::string file) const {
    return [this, file = std::move(file)] { read_all(file); };
  }

  ScratchFolder folder;
};

TEST_F(Load, ReadsEveryDTypeInEitherByteOrder) {
  for (const auto& [name, array] : sample_of_each_dtype()) {
    EXPECT_EQ(contents(load(numpy_file(name + ".npy"))), contents(array));
  }
  EXPECT_EQ(contents(load_all(numpy_file("big_endian.npz"))), contents(sample_of_each_dtype()));
}

TEST_F(Load, ReadsScalarsVectorsAndEmptyArrays) {
  EXPECT_EQ(contents(load(numpy_file("scalar.npy"))), contents(asarray({2.5}, {})));
  EXPECT_EQ(contents(load(numpy_file("vector.npy"))), contents(counting({12})));
  EXPECT_EQ(contents(load(numpy_file("empty.npy"))), contents(zeros({0, 3})));
}

TEST_F(Load, GivesRowMajorArraysOnTheChosenDevice) {
  for (const Device& device : devices()) {
    const Array x = load(numpy_file("fortran.npy"), {.device = device});
    EXPECT_EQ(contents(x), contents(counting({2, 3, 4})));
    EXPECT_EQ(x.strides(), (Shape{12, 4, 1}));
    EXPECT_EQ(x.device(), device);
    EXPECT_EQ(load(numpy_file("empty.npy"), {.device = device}).device(), device);
    EXPECT_EQ(load_all(numpy_file("stored.npz"), {.device = device}).at(1).second.device(), device);
  }
}

TEST_F(Load, ReadsAnyBoolButZeroAsTrue) {
  EXPECT_EQ(contents(load(numpy_file("loose_bools.npy"))),
            contents(asarray({false, true, true, true, true}, {5})));
}

TEST_F(Load, ReadsEveryVersionAndSpellingOfTheHeader) {
  for (const std::string& file :
       {numpy_bytes("version_2.npy"), numpy_bytes("version_3.npy"), with_shape("(2L, 3L)"),
        with_shape("( 2 ,\n3, ) ,"), numpy_bytes("int16.npy") + "trailing bytes",
        with_header(R"({"shape":(2,3),"fortran_order":False,"descr":"<i2"})")}) {
    EXPECT_EQ(contents(read(file)), contents(sample(int16))) << file;
  }
}

TEST_F(Load, ReadsEveryKindOfArchiveInItsOwnOrder) {
  const NamedArrays pair{{"b", sample(float32)}, {"a", sample(int16)}};
  for (const char* name : {"stored.npz", "compressed.npz", "zip64.npz", "streamed.npz"}) {
    EXPECT_EQ(contents(load_all(numpy_file(name))), contents(pair)) << name;
  }
  EXPECT_TRUE(load_all(numpy_file("nothing.npz")).empty());
  EXPECT_EQ(contents(load_all(numpy_file("by_hand.npz"))),
            contents(NamedArrays{{"folder/bare", sample(int16)}}));
}

TEST_F(Load, KeepsNamesAsTheyAre) {
  NamedArrays expected;
  for (const char* name : {"z", "größe 温度", "layer/0.weight", "../up", "z.npy", ""}) {
    expected.emplace_back(name, asarray({static_cast<std::int32_t>(expected.size())}, {}));
  }
  EXPECT_EQ(contents(load_all(numpy_file("names.npz"))), contents(expected));
}

TEST_F(Load, TellsTheFormatFromTheContent) {
  const auto format_of = [](const std::filesystem::path& path) {
    tercet_named_arrays* arrays = nullptr;
    EXPECT_EQ(tercet_load_all(path.c_str(), nullptr, &arrays), TERCET_OK);
    tercet_named_arrays_info info{};
    info.struct_size = sizeof info;
    EXPECT_EQ(tercet_named_arrays_get_info(arrays, &info), TERCET_OK);
    const char* name = nullptr;
    tercet_array* array = nullptr;
    EXPECT_EQ(tercet_named_arrays_at(arrays, info.count, &name, &array), TERCET_ERROR_INDEX);
    EXPECT_EQ(tercet_named_arrays_at(arrays, -1, &name, &array), TERCET_ERROR_INDEX);
    tercet_named_arrays_release(arrays);
    return info.format;
  };
  const std::filesystem::path single = folder.write("a.npz", numpy_bytes("int16.npy"));
  const std::filesystem::path archive = folder.write("a.npy", numpy_bytes("by_hand.npz"));
  EXPECT_EQ(format_of(single), TERCET_FILE_NPY);
  EXPECT_EQ(format_of(archive), TERCET_FILE_NPZ);
  EXPECT_EQ(contents(load_all(single)), contents(NamedArrays{{"", sample(int16)}}));
  EXPECT_THAT([&] { load(archive); }, fails(ErrorKind::value, "a.npy': it is an archive"));
}

TEST_F(Load, RefusesWhatIsNotAFileOfArrays) {
  const auto loading = [](const std::filesystem::path& path) { return [=] { load_all(path); }; };
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(loading(folder / "pipe"), fails(ErrorKind::value, "pipe': it is not a regular file"));
  EXPECT_THAT(loading(folder.path()), fails(ErrorKind::value, "it is a folder"));
  EXPECT_THAT(loading(folder / "absent"), fails(ErrorKind::runtime, "absent': No such file"));
  EXPECT_THAT(reading(""), fails(ErrorKind::value, "data': the file is empty"));
  EXPECT_THAT(reading("1,2,3\n"), fails(ErrorKind::value, "not in NumPy's format"));
  EXPECT_THAT(reading(replaced(numpy_bytes("stored.npz"), "NUMPY", "OTHER")),
              fails(ErrorKind::value, "data': entry 'b.npy': it is not in NumPy's format"));
}

TEST_F(Load, RefusesArraysThatTercetCannotHold) {
  EXPECT_THAT(reading(numpy_bytes("objects.npy")), fails(ErrorKind::type, "Python objects"));
  EXPECT_THAT(reading(numpy_bytes("strings.npy")), fails(ErrorKind::type, "strings of type '<U3'"));
  EXPECT_THAT(reading(numpy_bytes("dates.npy")), fails(ErrorKind::type, "dates or times"));
  EXPECT_THAT(reading(numpy_bytes("records.npy")), fails(ErrorKind::type, "a structured array"));
  EXPECT_THAT(reading(replaced(with_shape("()"), "<i2", "|V2")), fails(ErrorKind::type, "raw"));
  EXPECT_THAT(reading(replaced(with_shape("()"), "<i2", "<i3")), fails(ErrorKind::type, "'<i3'"));
  EXPECT_THAT(reading(numpy_bytes("nine_dimensions.npy")),
              fails(ErrorKind::value, "at most 8 dimensions"));
}

TEST_F(Load, RefusesADamagedHeader) {
  const std::string start = "\x93NUMPY";
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {with_shape("(2, -3)"), "negative extent"},
           {with_shape("(2, 3.0)"), "expected ')' at byte 65"},
           {with_shape("(99999999999999999999,)"), "an extent below 2^63"},
           {with_shape("(4294967296, 4294967296)"), "too large"},
           {with_shape("(6,), 'shape': (6,)"), "repeated key, 'shape'"},
           {with_shape("(6,)} {"), "expected its end"},
           {with_header("{'descr': '<i2', 'shape': (6,)}"), "lacks one of"},
           {with_header("{'fortran_order': 0}"), "True or False"},
           {with_header("{'descr\xff': '<i2'}"), "a closing quote"},
           {with_header(""), "a length of 0 bytes"},
           {start + little(2, 2) + little(0xffffffff, 4), "a length of 4294967295 bytes"},
           {start + little(4, 2) + little(64, 4), "version 4.0"}}) {
    EXPECT_THAT(reading(file), fails(ErrorKind::value, cause));
  }
}

TEST_F(Load, RefusesAFileThatIsCutOffAnywhere) {
  for (const char* name : {"int16.npy", "version_3.npy", "stored.npz", "compressed.npz"}) {
    const std::string file = numpy_bytes(name);
    ASSERT_GT(file.size(), 100);
    for (std::size_t length = 4; length < file.size(); ++length) {
      ASSERT_THAT(reading(file.substr(0, length)), fails(ErrorKind::value, "cut off"))
          << name << " at " << length;
    }
  }
}

TEST_F(Load, BelievesNoSizeThatTheFileCannotHold) {
  // Taking this memory first would fail in another way.
  EXPECT_THAT(reading(with_shape("(1000000000000000,)")),
              fails(ErrorKind::value, "takes 2000000000000000 bytes, but 12 follow"));
  const std::string stored = numpy_bytes("stored.npz");
  EXPECT_THAT(reading(replaced(stored, "(2, 3), }             ", "(2, 3000000000000), } ")),
              fails(ErrorKind::value, "entry 'b.npy': it is cut off"));

  const std::string huge = little(4'000'000'000, 4);
  for (const std::string& file :
       {with_first_entry(stored, kSize, huge), with_first_entry(stored, kStoredSize, huge + huge),
        with_first_entry(numpy_bytes("compressed.npz"), kSize, huge)}) {
    EXPECT_THAT(reading(file), fails(ErrorKind::value, "'b.npy': it claims 4000000000 bytes"));
  }
  // Either entry would fit, but not both.
  EXPECT_THAT(reading(with_first_entry(stored, kStoredSize, little(stored.size() - 1, 4))),
              fails(ErrorKind::value, "'a.npy': it claims"));
}

TEST_F(Load, RefusesAnArchiveThatItCannotTrust) {
  const std::string stored = numpy_bytes("stored.npz");
  EXPECT_THAT(reading(replaced(stored, "<f4", "<i4")),
              fails(ErrorKind::value, "entry 'b.npy': it is damaged: its checksum"));
  EXPECT_THAT(reading(replaced(stored, "(2, 3)", "(0, 3)")), fails(ErrorKind::value, "checksum"));
  EXPECT_THAT(reading(replaced(stored, "b.npy", "a.npy")),
              fails(ErrorKind::value, "two arrays are named 'a'"));
  EXPECT_THAT(reading(with_first_entry(stored, kFlags, little(1, 2))),
              fails(ErrorKind::value, "encrypted"));
  EXPECT_THAT(reading(with_first_entry(stored, kMethod, little(12, 2))),
              fails(ErrorKind::value, "method 12"));
}

TEST_F(Load, GivesAnErrorOrTheRightValuesWhicheverByteOfAnArchiveIsWrong) {
  for (const char* name : {"compressed.npz", "zip64.npz"}) {
    const std::string file = numpy_bytes(name);
    ASSERT_GT(file.size(), 100);
    for (std::size_t at = 0; at < file.size(); ++at) {
      SCOPED_TRACE(testing::Message() << name << " at " << at);
      std::string damaged = file;
      damaged[at] ^= 0x41;
      try {
        const NamedArrays arrays = read_all(damaged);
        ASSERT_EQ(arrays.size(), 2);
        EXPECT_EQ(contents(arrays[0].second), contents(sample(float32)));
        EXPECT_EQ(contents(arrays[1].second), contents(sample(int16)));
      } catch (const Error& error) {
        EXPECT_THAT(error.kind(), testing::AnyOf(ErrorKind::value, ErrorKind::type))
            << error.what();
      }
    }
  }
}

// Files like this one are in users' hands, so it must never be written again.
TEST_F(Load, ReadsWhatTheFirstReleaseSaved) {
  EXPECT_EQ(contents(load_all(TERCET_IO_TESTS "/saved_by_0.1.npz")),
            contents(sample_of_each_dtype()));
}

}  // namespace
}  // namespace tercet::test

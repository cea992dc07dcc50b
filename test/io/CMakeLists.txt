find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)

add_executable(tercet_io_tests
  colmap.cpp
  fixtures.cpp
  jpeg.cpp
  npy_load.cpp
  npy_save.cpp
  orientation.cpp
  png.cpp
  pnm.cpp
  read.cpp
  tiff.cpp
  tiff_fixtures.cpp
  write.cpp)
target_compile_definitions(tercet_io_tests PRIVATE TERCET_IO_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(tercet_io_tests PRIVATE ..)
target_compile_options(tercet_io_tests PRIVATE -O0)  # Optimising would only slow the build.
target_link_libraries(tercet_io_tests PRIVATE
  Tercet::tercet GTest::gmock_main JPEG::JPEG PNG::PNG TIFF::TIFF)
tercet_precompile(tercet_io_tests ${common_headers} <gmock/gmock.h>)
add_test(NAME io COMMAND tercet_io_tests --gtest_brief=1)

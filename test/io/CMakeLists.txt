find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)

add_library(tercet_image_fixtures STATIC fixtures.cpp tiff_fixtures.cpp)
target_include_directories(tercet_image_fixtures PUBLIC ..)
target_compile_options(tercet_image_fixtures PUBLIC -O0)  # Optimising would only slow the build.
target_link_libraries(tercet_image_fixtures PUBLIC
  Tercet::tercet GTest::gmock JPEG::JPEG PNG::PNG TIFF::TIFF)

add_executable(tercet_io_tests
  colmap.cpp
  jpeg.cpp
  npy_load.cpp
  npy_save.cpp
  orientation.cpp
  png.cpp
  pnm.cpp
  read.cpp
  tiff.cpp
  write.cpp)
target_compile_definitions(tercet_io_tests PRIVATE TERCET_IO_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(tercet_io_tests PRIVATE tercet_image_fixtures GTest::gmock_main)
tercet_precompile(tercet_io_tests ${common_headers} <gmock/gmock.h>)
add_test(NAME io COMMAND tercet_io_tests --gtest_brief=1)

find_package(EXIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibZip 1.7 REQUIRED)
find_package(PNG 1.6.31 REQUIRED)

file(GLOB_RECURSE globbed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(tercet_io OBJECT ${globbed})
target_link_libraries(tercet_io PRIVATE
  tercet_headers fmt::fmt EXIF::EXIF JPEG::JPEG LibZip::LibZip PNG::PNG)
tercet_precompile(tercet_io <filesystem> <fmt/format.h>)

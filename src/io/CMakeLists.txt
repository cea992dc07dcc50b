find_package(EXIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibZip 1.7 REQUIRED)
find_package(PNG 1.6.31 REQUIRED)
find_package(TIFF 4.5 REQUIRED)

file(GLOB_RECURSE globbed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(tercet_io OBJECT ${globbed})
target_link_libraries(tercet_io PRIVATE
  tercet_headers fmt::fmt EXIF::EXIF JPEG::JPEG LibZip::LibZip PNG::PNG)
# libtiff is loaded on first need, so only its headers are used here.
target_include_directories(tercet_io SYSTEM PRIVATE ${TIFF_INCLUDE_DIRS})
tercet_precompile(tercet_io <filesystem> <fmt/format.h>)

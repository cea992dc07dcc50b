find_package(EXIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibZip 1.7 REQUIRED)
find_package(PNG 1.6.31 REQUIRED)

add_library(tercet_io OBJECT
  channels.cpp
  file.cpp
  image.cpp
  jpeg.cpp
  npy.cpp
  npy_bytes.cpp
  npy_header.cpp
  orientation.cpp
  png.cpp
  print.cpp
  print_numbers.cpp
  raster.cpp
  zip_archive.cpp
  zip_reader.cpp
  zip_writer.cpp)
target_link_libraries(tercet_io PRIVATE
  tercet_headers fmt::fmt EXIF::EXIF JPEG::JPEG LibZip::LibZip PNG::PNG)
tercet_precompile(tercet_io <filesystem> <fmt/format.h>)

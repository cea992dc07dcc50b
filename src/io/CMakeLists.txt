find_package(EXIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibZip 1.7 REQUIRED)
find_package(PNG 1.6.31 REQUIRED)
find_package(TIFF 4.5 REQUIRED)

add_library(tercet_io OBJECT
  channels.cpp
  colmap.cpp
  features.cpp
  file.cpp
  image.cpp
  jpeg.cpp
  npy.cpp
  npy_bytes.cpp
  npy_header.cpp
  orientation.cpp
  png.cpp
  pnm.cpp
  print.cpp
  print_numbers.cpp
  raster.cpp
  tiff.cpp
  tiff_file.cpp
  tiff_samples.cpp
  zip_archive.cpp
  zip_reader.cpp
  zip_writer.cpp)
target_link_libraries(tercet_io PRIVATE
  tercet_headers fmt::fmt EXIF::EXIF JPEG::JPEG LibZip::LibZip PNG::PNG)
# libtiff is loaded on first need, so only its headers are used here.
target_include_directories(tercet_io SYSTEM PRIVATE ${TIFF_INCLUDE_DIRS})
tercet_precompile(tercet_io <filesystem> <fmt/format.h>)

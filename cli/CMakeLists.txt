find_package(CLI11 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_executable(tercet_cli
  colmap.cpp
  demo/agreement.cpp
  demo/chain.cpp
  demo/demo.cpp
  demo/photo.cpp
  demo/pictures.cpp
  demo/steps.cpp
  devices.cpp
  draw/canvas.cpp
  draw/marks.cpp
  finder.cpp
  folder/journal.cpp
  folder/listing.cpp
  folder/progress.cpp
  folder/read_ahead.cpp
  main.cpp
  match.cpp
  match_folder.cpp
  output.cpp
  pair/alignment.cpp
  pair/panorama.cpp
  sift.cpp
  stitch.cpp
  text.cpp)
target_include_directories(tercet_cli PRIVATE .)
target_link_libraries(tercet_cli PRIVATE Tercet::tercet CLI11::CLI11 fmt::fmt Threads::Threads)
tercet_precompile(tercet_cli <filesystem> <future> <fmt/format.h> <tercet/tercet.hpp>)
# Optimising the parser would only slow the build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# The command finds the library and its photo by relative paths, so an installation can be moved.
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH data_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tercet)
set_target_properties(tercet_cli PROPERTIES
  OUTPUT_NAME tercet INSTALL_RPATH "$ORIGIN/${library_folder}")
set_property(SOURCE demo/photo.cpp PROPERTY COMPILE_DEFINITIONS
  TERCET_INSTALLED_DATA="${data_folder}" TERCET_BUILT_DATA="../share/tercet")
configure_file(../data/coffee.png ${PROJECT_BINARY_DIR}/share/tercet/coffee.png COPYONLY)

find_package(CLI11 CONFIG REQUIRED)
find_package(fmt REQUIRED)

add_executable(tercet_cli
  demo/agreement.cpp
  demo/canvas.cpp
  demo/demo.cpp
  demo/photo.cpp
  demo/pictures.cpp
  demo/steps.cpp
  devices.cpp
  main.cpp
  text.cpp)
target_include_directories(tercet_cli PRIVATE .)
target_link_libraries(tercet_cli PRIVATE Tercet::tercet CLI11::CLI11 fmt::fmt)

# The command finds the library and its photo by relative paths, so an installation can be moved.
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH data_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tercet)
set_target_properties(tercet_cli PROPERTIES
  OUTPUT_NAME tercet INSTALL_RPATH "$ORIGIN/${library_folder}")
set_property(SOURCE demo/photo.cpp PROPERTY COMPILE_DEFINITIONS
  TERCET_INSTALLED_DATA="${data_folder}" TERCET_BUILT_DATA="../share/tercet")
configure_file(../data/coffee.png ${PROJECT_BINARY_DIR}/share/tercet/coffee.png COPYONLY)

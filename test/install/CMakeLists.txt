# Each case is a CMake script that installs the build, moves it, and runs the command from there.
foreach(case IN ITEMS moved missing_module damaged_module)
  add_test(NAME install.${case} COMMAND ${CMAKE_COMMAND}
    -D build=${PROJECT_BINARY_DIR} -D config=$<CONFIG> -D scratch=${CMAKE_CURRENT_BINARY_DIR}/${case}
    -D bindir=${CMAKE_INSTALL_BINDIR} -D libdir=${CMAKE_INSTALL_LIBDIR}
    -D includedir=${CMAKE_INSTALL_INCLUDEDIR} -D datadir=${CMAKE_INSTALL_DATADIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/${case}.cmake)
  # Every installation rewrites the build's install_manifest.txt.
  set_tests_properties(install.${case} PROPERTIES RESOURCE_LOCK install_manifest)
endforeach()

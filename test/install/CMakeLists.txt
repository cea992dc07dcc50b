# Each case is a CMake script that takes Tercet as a user would, in a scratch folder of its own.
set(settings
  -D source=${PROJECT_SOURCE_DIR} -D build=${PROJECT_BINARY_DIR} -D config=$<CONFIG>
  -D version=${PROJECT_VERSION} -D major=${PROJECT_VERSION_MAJOR}
  -D has_cuda=${TERCET_BUILDS_CUDA} -D has_opencl=${TERCET_BUILDS_OPENCL}
  -D bindir=${CMAKE_INSTALL_BINDIR} -D libdir=${CMAKE_INSTALL_LIBDIR}
  -D includedir=${CMAKE_INSTALL_INCLUDEDIR} -D datadir=${CMAKE_INSTALL_DATADIR}
  -D generator=${CMAKE_GENERATOR} -D cc=${CMAKE_C_COMPILER} -D cxx=${CMAKE_CXX_COMPILER}
  -D nm=${CMAKE_NM} -D readelf=${CMAKE_READELF})

# A case that needs a program gets it as `tool`, and is reported as not run without it.
function(tercet_add_install_case case)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" NEEDS "")
  if(_NEEDS)
    find_program(tool ${_NEEDS} NO_CACHE)
  endif()
  add_test(NAME install.${case} COMMAND ${CMAKE_COMMAND} ${settings} -D tool=${tool}
    -D scratch=${CMAKE_CURRENT_BINARY_DIR}/${case} -P ${CMAKE_CURRENT_SOURCE_DIR}/${case}.cmake)
  # Every installation rewrites the build's install_manifest.txt.
  set_tests_properties(install.${case} PROPERTIES RESOURCE_LOCK install_manifest)
  if(_NEEDS AND NOT tool)
    set_tests_properties(install.${case} PROPERTIES DISABLED ON)
  endif()
endfunction()

foreach(case IN ITEMS
    add_subdirectory binaries damaged_module fetch_content find_package missing_module moved)
  tercet_add_install_case(${case})
endforeach()
tercet_add_install_case(ctypes NEEDS python3)
tercet_add_install_case(deb NEEDS dpkg-shlibdeps)
tercet_add_install_case(pkg_config NEEDS pkg-config)
tercet_add_install_case(rust NEEDS rustc)

# The cases compile this themselves; the target gives clang-tidy a command for it.
add_library(tercet_consumer OBJECT EXCLUDE_FROM_ALL consumer/pool.cpp)
target_link_libraries(tercet_consumer PRIVATE Tercet::tercet)

cmake_minimum_required(VERSION 3.25)

file(STRINGS include/tercet/c/base.h version_lines REGEX "^#define TERCET_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(Tercet VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Image and feature kernels for CPU, CUDA and OpenCL")

set(TERCET_CUDA AUTO CACHE STRING "Build the CUDA backend: ON, OFF, or AUTO if nvcc is found")
set(TERCET_OPENCL AUTO CACHE STRING "Build the OpenCL backend: ON, OFF, or AUTO if OpenCL is found")
option(TERCET_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(TERCET_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TERCET_PYTHON "Build the Python package; needs nanobind" OFF)
option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/CompilerSettings.cmake)
include(cmake/Precompile.cmake)
include(cmake/Backends.cmake)

# The library looks for its backend modules beside itself.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(src)
add_subdirectory(cli)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(test)
endif()
if(TERCET_PYTHON)
  add_subdirectory(python)
endif()
if(TERCET_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

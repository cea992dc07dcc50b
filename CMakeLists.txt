cmake_minimum_required(VERSION 3.25)

file(STRINGS include/tercet/c/base.h version_lines REGEX "^#define TERCET_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(Tercet VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Image and feature kernels for CPU, CUDA and OpenCL")

set(TERCET_CUDA AUTO CACHE STRING "Build the CUDA backend: ON, OFF, or AUTO if nvcc is found")
set(TERCET_OPENCL AUTO CACHE STRING "Build the OpenCL backend: ON, OFF, or AUTO if OpenCL is found")
option(TERCET_BUILD_CLI "Build the tercet command" ${PROJECT_IS_TOP_LEVEL})
option(TERCET_INSTALL "Make the rules that install Tercet" ${PROJECT_IS_TOP_LEVEL})
option(TERCET_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(TERCET_PYTHON "Build the Python package; needs nanobind" OFF)

# Cache entries without our prefix belong to the top project.
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
else()
  set(BUILD_TESTING OFF)
endif()
if(TERCET_INSTALL OR TERCET_BUILD_CLI)
  include(GNUInstallDirs)
endif()

include(cmake/CompilerSettings.cmake)
include(cmake/Checkers.cmake)
include(cmake/Precompile.cmake)
include(cmake/Backends.cmake)

# The library looks for its backend modules beside itself.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(src)
if(TERCET_BUILD_CLI)
  add_subdirectory(cli)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(test)
endif()
if(TERCET_PYTHON)
  add_subdirectory(python)
endif()

if(TERCET_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/DebianPackage.cmake)
  endif()
endif()

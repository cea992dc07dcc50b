# Builds the package in python/tercet of the build folder. This folder also builds alone, against a
# library that is already built: cmake -S python -B FOLDER -DTercet_ROOT=WHERE_LIB_IS
if(NOT TARGET Tercet::tercet)
  cmake_minimum_required(VERSION 3.25)
  project(TercetPython LANGUAGES CXX)
  set(CMAKE_BUILD_TYPE Release)
  include(../cmake/CompilerSettings.cmake)
  find_library(Tercet_LIBRARY tercet HINTS ${Tercet_ROOT} PATH_SUFFIXES lib REQUIRED)
  add_library(Tercet::tercet SHARED IMPORTED)
  set_target_properties(Tercet::tercet PROPERTIES
    IMPORTED_LOCATION ${Tercet_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/../include)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})

nanobind_add_module(tercet_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tercet
  src/array.cpp
  src/array_object.cpp
  src/call.cpp
  src/create.cpp
  src/device.cpp
  src/dlpack.cpp
  src/elementwise.cpp
  src/files.cpp
  src/guest.cpp
  src/index.cpp
  src/loans.cpp
  src/match.cpp
  src/matmul.cpp
  src/module.cpp
  src/pool.cpp
  src/promotion.cpp
  src/random.cpp
  src/reduce.cpp
  src/resize.cpp
  src/roi.cpp
  src/sample.cpp
  src/shape.cpp
  src/sift.cpp
  src/sort.cpp
  src/windows.cpp)
target_link_libraries(tercet_python PRIVATE Tercet::tercet)
# A RUNPATH would hide the interpreter's own RPATH. Under conda, the system's older libstdc++ would
# then be loaded, and a later import of PyTorch would fail.
target_link_options(tercet_python PRIVATE LINKER:--disable-new-dtags)

# Our warnings are not nanobind's to fix.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets tercet_python)
set_target_properties(${targets} PROPERTIES
  COMPILE_WARNING_AS_ERROR OFF COMPILE_OPTIONS "-w;-fno-strict-aliasing" EXPORT_COMPILE_COMMANDS OFF)

set(package ${PROJECT_BINARY_DIR}/python/tercet)
set_target_properties(tercet_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# Links, so that an edit to a Python file needs no build.
set(folder ${CMAKE_CURRENT_SOURCE_DIR}/tercet)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${folder}
  tercet/*.py tercet/*.pyi tercet/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH parent)
  file(MAKE_DIRECTORY ${package}/${parent})
  file(CREATE_LINK ${folder}/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(BUILD_TESTING)
  add_test(NAME python COMMAND Python::Interpreter -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES COST 300 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
if(SKBUILD)
  include(Wheel.cmake)
endif()

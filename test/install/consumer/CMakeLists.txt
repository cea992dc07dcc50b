# A user's project, in C alone or in C++ alone, which gets Tercet in one of three ways.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES ${language})

set(checkout ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
cmake_path(NORMAL_PATH checkout)

if(way STREQUAL "find_package")
  find_package(Tercet ${version} REQUIRED)
elseif(way STREQUAL "add_subdirectory")
  add_subdirectory(${checkout} tercet)
elseif(way STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(Tercet SOURCE_DIR ${checkout})
  FetchContent_MakeAvailable(Tercet)
endif()

if(language STREQUAL "C")
  add_executable(pool ${checkout}/examples/c/pool.c)
else()
  add_executable(pool pool.cpp)
endif()
target_link_libraries(pool PRIVATE Tercet::tercet)

# As many projects do, this one has tests and an installation of its own.
include(CTest)
add_test(NAME pool COMMAND pool)
install(FILES CMakeLists.txt DESTINATION share)

# Makes Tercet a part of the project in consumer/, and checks that the project is left as it was.
# Building the library again would take minutes, so only the project's own source is compiled.
include(${CMAKE_CURRENT_LIST_DIR}/checks.cmake)

foreach(variable IN ITEMS CFLAGS CXXFLAGS CUDAARCHS CMAKE_BUILD_TYPE)
  unset(ENV{${variable}})
endforeach()

# Sets `out` to the command that compiles the source whose path matches.
function(find_compile_command pattern)
  file(STRINGS ${scratch}/compile_commands.json line REGEX "\"command\": .*${pattern}\"")
  string(REGEX REPLACE ",$" "" line "${line}")
  string(JSON out GET "{${line}}" command)
  separate_arguments(out UNIX_COMMAND "${out}")
  return(PROPAGATE out)
endfunction()

function(expect_only_a_standard_and_headers_in_flags)
  find_compile_command("/(examples/c/pool.c|consumer/pool.cpp)")
  string(REGEX REPLACE ";-o;[^;]+" "" flags "${out}")
  run(${flags})
  list(FILTER flags INCLUDE REGEX "^-")
  list(FILTER flags EXCLUDE REGEX "^-(c|std=gnu\\+\\+20)$")
  expect_equal("${flags}" -I${source}/include)
endfunction()

function(expect_own_settings)
  load_cache(${scratch} READ_WITH_PREFIX "" BUILD_TESTING CMAKE_BUILD_TYPE CMAKE_INSTALL_LIBDIR)
  expect_equal("${BUILD_TESTING}" ON)
  expect_equal("${CMAKE_BUILD_TYPE}" "")
  expect_equal("${CMAKE_INSTALL_LIBDIR}" "")
  file(READ ${scratch}/CMakeCache.txt cache)
  expect_no_match("${cache}" "CPACK_[A-Z]+_")
endfunction()

function(expect_own_tests_and_installation)
  run(${CMAKE_CTEST_COMMAND} --show-only)
  expect_text("${out}" "#1: pool\n\nTotal Tests: 1")
  file(READ ${scratch}/compile_commands.json commands)
  expect_no_match("${commands}" "tercet_(test|cli|example)[a-z_]*\\.dir")

  run(${CMAKE_COMMAND} --install . --prefix installed)
  file(GLOB_RECURSE files RELATIVE ${scratch}/installed ${scratch}/installed/*)
  expect_equal("${files}" share/CMakeLists.txt)
endfunction()

# Takes the arguments for cmake.
function(expect_clean_embedding)
  run(${configure_consumer} -B . -D CMAKE_EXPORT_COMPILE_COMMANDS=ON ${ARGN})
  expect_only_a_standard_and_headers_in_flags()
  expect_own_settings()
  expect_own_tests_and_installation()

  # The project names no build type, and still gets fast kernels.
  find_compile_command(/src/backend/cpu/pool.cpp)
  expect_text("${out}" ";-O3;")
endfunction()

# Only the parsers guide the search. Counting the kernels' branches would just slow it down.
target_compile_options(tercet_io PRIVATE -O1 -fsanitize=fuzzer-no-link)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/core/registry.cpp
  ${PROJECT_SOURCE_DIR}/src/ops/features.cpp
  TARGET_DIRECTORY tercet
  PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)

set(TERCET_FUZZ_SECONDS 600 CACHE STRING "How long each fuzzer runs")
find_package(ZLIB REQUIRED)

# Further arguments are patterns of seed files. What a run finds is kept for the next.
function(tercet_add_fuzzer name)
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(GLOB seeds ${ARGN})
  file(COPY ${seeds} DESTINATION ${corpus})
  add_executable(tercet_fuzz_${name} ${name}.cpp)
  target_compile_options(tercet_fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(tercet_fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(tercet_fuzz_${name} PRIVATE Tercet::tercet ZLIB::ZLIB)
  add_dependencies(tercet_fuzzers tercet_fuzz_${name})
  add_test(NAME fuzz.${name} COMMAND tercet_fuzz_${name} ${corpus} -max_len=32768 -timeout=10
    -max_total_time=${TERCET_FUZZ_SECONDS} -rss_limit_mb=1024 -malloc_limit_mb=128)
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endfunction()

add_custom_target(tercet_fuzzers)
tercet_add_fuzzer(device seeds/device/*)
tercet_add_fuzzer(features seeds/features/* ${PROJECT_SOURCE_DIR}/python/tests/features_version_*.npz)
tercet_add_fuzzer(numpy ../io/numpy/*.np? ../io/saved_by_*.npz)
tercet_add_fuzzer(pnm seeds/pnm/*)

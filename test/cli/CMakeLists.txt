add_executable(tercet_cli_tests command.cpp demo.cpp match.cpp sift.cpp usage.cpp)
target_include_directories(tercet_cli_tests PRIVATE ..)
target_compile_definitions(tercet_cli_tests PRIVATE
  TERCET_COMMAND="$<TARGET_FILE:tercet_cli>" TERCET_PHOTO="${PROJECT_SOURCE_DIR}/data/coffee.png")
target_compile_options(tercet_cli_tests PRIVATE -O0)  # Optimising would only slow the build.
target_link_libraries(tercet_cli_tests PRIVATE Tercet::tercet GTest::gmock_main)
tercet_precompile(tercet_cli_tests ${common_headers} <regex> <gmock/gmock.h>)
add_dependencies(tercet_cli_tests tercet_cli)
add_test(NAME cli COMMAND tercet_cli_tests --gtest_brief=1)

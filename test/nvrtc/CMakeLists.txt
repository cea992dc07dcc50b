add_executable(tercet_nvrtc_tests generated_source.cpp)
target_compile_options(tercet_nvrtc_tests PRIVATE -O0)  # Optimising would only slow the build.
target_link_libraries(tercet_nvrtc_tests PRIVATE tercet_formula tercet_nvrtc GTest::gtest_main)
add_test(NAME generated_cuda COMMAND tercet_nvrtc_tests --gtest_brief=1)
set_tests_properties(generated_cuda PROPERTIES ENVIRONMENT TERCET_KERNEL_CACHE=off)

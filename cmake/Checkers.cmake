# For the presets asan, tsan and coverage, which need Clang. To save time they build only this
# machine's instruction set, and optimise little.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_BUILD_TYPE STREQUAL Checked)
  if(TERCET_SANITIZE)
    message(FATAL_ERROR "TERCET_SANITIZE belongs to the presets asan and tsan; use one of those")
  endif()
  return()
endif()
add_compile_options(-gline-tables-only -fno-omit-frame-pointer -march=native)
add_compile_definitions(HWY_COMPILE_ONLY_STATIC _GLIBCXX_ASSERTIONS)

# The few tests of threads run faster than the optimiser would.
if(NOT TERCET_SANITIZE STREQUAL thread)
  set(TERCET_KERNEL_OPTIMISATION -O1)
endif()

if(TERCET_SANITIZE)
  add_compile_options(-fsanitize=${TERCET_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TERCET_SANITIZE})
else()
  add_compile_options(-fprofile-instr-generate -fcoverage-mapping)
  add_link_options(-fprofile-instr-generate)
endif()

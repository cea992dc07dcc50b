# For the presets asan and tsan. They build only this machine's instruction set, to save time.
if(NOT TERCET_SANITIZE)
  return()
endif()
add_compile_options(-fsanitize=${TERCET_SANITIZE} -fno-sanitize-recover=all
  -O1 -gline-tables-only -fno-omit-frame-pointer -march=native)
add_compile_definitions(HWY_COMPILE_ONLY_STATIC _GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${TERCET_SANITIZE})

# Compiles and runs the C and C++ samples of the README and the manual.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

# Samples that have a main, each named by its page and language. The rest share a file a language.
set(programs readme.cpp c.c)

add_custom_command(OUTPUT fragments.cpp fragments.c ${programs}
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DPROGRAMS=${programs}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS extract.cmake ${pages}
  COMMENT "Extracting the manual's samples"
  VERBATIM)
add_custom_target(tercet_docs_sources DEPENDS fragments.cpp fragments.c ${programs})

# The samples read data/coffee.png, and write their files here.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${CMAKE_CURRENT_BINARY_DIR}/data SYMBOLIC)

function(tercet_add_samples generated)
  string(MAKE_C_IDENTIFIER ${generated} name)
  set(target tercet_docs_${name})
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${generated} ${ARGN})
  add_dependencies(${target} tercet_docs_sources)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE Tercet::tercet)
  # Optimising would only slow the build, and the samples state their results with assert.
  target_compile_options(${target} PRIVATE -O0 -UNDEBUG)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)

  # Without fusion, an expression is computed even if its sample never reads it.
  add_test(NAME docs.${name} COMMAND ${target})
  set_tests_properties(docs.${name} PROPERTIES ENVIRONMENT "TERCET_DEVICE=cpu;TERCET_FUSION=0")
endfunction()

tercet_add_samples(fragments.cpp main.cpp)
tercet_add_samples(fragments.c main.c)
foreach(program IN LISTS programs)
  tercet_add_samples(${program})
endforeach()

foreach(example corners kmeans regression)
  add_executable(tercet_example_${example} ${example}.cpp)
  set_target_properties(tercet_example_${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(tercet_example_${example} PRIVATE -O0)  # The library does the work.
  target_link_libraries(tercet_example_${example} PRIVATE Tercet::tercet)
endforeach()

add_subdirectory(c)

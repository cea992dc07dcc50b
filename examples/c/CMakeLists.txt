add_executable(tercet_example_pool pool.c)
set_target_properties(tercet_example_pool PROPERTIES
  OUTPUT_NAME pool RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_link_libraries(tercet_example_pool PRIVATE Tercet::tercet)

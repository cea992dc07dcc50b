add_executable(tercet_c_abi_test abi.c)
target_link_libraries(tercet_c_abi_test PRIVATE Tercet::tercet)
add_test(NAME c_abi COMMAND tercet_c_abi_test)

# Takes only the headers, since it has to load the library itself.
add_executable(tercet_load_after_fork_test load_after_fork.c)
add_dependencies(tercet_load_after_fork_test tercet)
target_compile_definitions(tercet_load_after_fork_test PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(tercet_load_after_fork_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tercet_load_after_fork_test PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
add_test(NAME load_after_fork COMMAND tercet_load_after_fork_test $<TARGET_FILE:tercet>)
set_tests_properties(load_after_fork PROPERTIES ENVIRONMENT TERCET_DEVICE=cpu)

foreach(program tercet_c_abi_test tercet_load_after_fork_test)
  set_target_properties(${program} PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_options(${program} PRIVATE -pedantic-errors)
endforeach()

set(script ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/tercet/c)
add_test(NAME exports COMMAND ${script} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:tercet>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

set(compare -DCC=${CMAKE_C_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/recorded_abi.cmake)
add_test(NAME recorded_abi COMMAND ${script} ${compare})
add_custom_target(tercet_record_abi COMMAND ${script} -DRECORD=ON ${compare} VERBATIM)

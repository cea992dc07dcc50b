# Checks that LIBRARY exports exactly the functions that the C headers in HEADERS declare.
execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*\n" ";" exported "${listing}")
list(REMOVE_ITEM exported "")

include(${CMAKE_CURRENT_LIST_DIR}/headers.cmake)
set(missing ${functions})
list(REMOVE_ITEM missing ${exported})
list(REMOVE_ITEM exported ${functions})
if(NOT functions OR missing OR exported)
  message(FATAL_ERROR "Declared but not exported: ${missing}\nExported but not declared: ${exported}")
endif()

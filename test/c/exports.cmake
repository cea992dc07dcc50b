# Checks that LIBRARY exports exactly the functions that the C headers in HEADERS declare.
execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*\n" ";" exported "${listing}")
list(REMOVE_ITEM exported "")

file(GLOB headers ${HEADERS}/*.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nTERCET_API [^(]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*[ \n](tercet_[a-z0-9_]+)$" "\\1")
  list(APPEND declared ${declarations})
endforeach()

set(missing ${declared})
list(REMOVE_ITEM missing ${exported})
list(REMOVE_ITEM exported ${declared})
if(NOT declared OR missing OR exported)
  message(FATAL_ERROR "Declared but not exported: ${missing}\nExported but not declared: ${exported}")
endif()

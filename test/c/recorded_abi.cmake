# Compares the C ABI with its record, or writes the record if RECORD is set. The library has no debug
# information, so a small one stands in for it, with a variable of each function's type.
include(${CMAKE_CURRENT_LIST_DIR}/headers.cmake)

list(TRANSFORM functions REPLACE ".+" "__typeof__(\\0)* type_of_\\0 = 0@\n")
# One enum each, since abidiff overlooks a changed value that another enumerator has too.
list(TRANSFORM constants REPLACE ".+" "enum ENUM_\\0 { VALUE_\\0 = \\0 } OF_\\0 = 0@\n")
string(JOIN "" text "#include <tercet/c/tercet.h>\n" ${functions} ${constants})
string(REPLACE "@" ";" text "${text}")
file(WRITE surface.c "${text}")
execute_process(COMMAND ${CC} -g -shared -fPIC -I${HEADERS}/../.. surface.c -o surface.so
  COMMAND_ERROR_IS_FATAL ANY)

set(record ${CMAKE_CURRENT_LIST_DIR}/recorded.abi)
if(RECORD)
  execute_process(COMMAND abidw --no-architecture --no-comp-dir-path --no-corpus-path
    --no-elf-needed --no-show-locs --type-id-style hash --out-file ${record} surface.so
    COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(COMMAND abidiff --harmless --no-architecture --no-default-suppression
  ${record} surface.so
  RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The C ABI differs from its record. If it has only grown, build the target "
    "tercet_record_abi.")
endif()

# What every case in this folder shares.
cmake_minimum_required(VERSION 3.25)

unset(ENV{DESTDIR})
unset(ENV{TERCET_DEVICE})
file(REMOVE_RECURSE ${scratch})
file(MAKE_DIRECTORY ${scratch})

# Runs a program that has to succeed, and sets `out`.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${scratch}
    RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " line)
    message(FATAL_ERROR "${line} gave ${status}:\n${out}\n${err}")
  endif()
  return(PROPAGATE out)
endfunction()

function(expect_equal actual expected)
  if(NOT actual STREQUAL expected)
    message(FATAL_ERROR "expected:\n${expected}\nbut got:\n${actual}")
  endif()
endfunction()

function(expect_text text words)
  string(FIND "${text}" "${words}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "'${words}' is not in:\n${text}")
  endif()
endfunction()

function(expect_no_match text pattern)
  if(text MATCHES "${pattern}")
    message(FATAL_ERROR "'${CMAKE_MATCH_0}' should not be in:\n${text}")
  endif()
endfunction()

function(expect_file file)
  if(NOT EXISTS ${file})
    message(FATAL_ERROR "there is no ${file}")
  endif()
endfunction()

# Runs the pooling example, which prints the same in every language.
function(expect_pooling)
  run(${ARGN})
  expect_equal("${out}"
    "9 9 6\n9 9 8\nmax_pool2d: a 5x5 window does not fit a 3x4 image with padding 0")
endfunction()

# The start of a command that configures the project in consumer/.
set(configure_consumer ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -G ${generator}
  -D CMAKE_C_COMPILER=${cc} -D CMAKE_CXX_COMPILER=${cxx})

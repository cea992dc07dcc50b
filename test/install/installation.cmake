# Installs the build and moves it to ${prefix}, whose name would break careless quoting. A case
# whose tools cannot take that name sets a milder `folder` first.
include(${CMAKE_CURRENT_LIST_DIR}/checks.cmake)

string(ASCII 27 escape)
if(NOT DEFINED folder)
  set(folder "moved \"hére\"${escape}")
endif()
set(prefix ${scratch}/${folder})

execute_process(
  COMMAND ${CMAKE_COMMAND} --install ${build} --config ${config} --prefix ${scratch}/installed
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${scratch}/installed ${prefix})
set(command ${prefix}/${bindir}/tercet)

# Runs the command, checks its exit status, and sets `out` and `err`.
function(tercet expected_status)
  execute_process(COMMAND ${command} ${ARGN} WORKING_DIRECTORY ${scratch}
    RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(NOT status STREQUAL expected_status)
    message(FATAL_ERROR "tercet ${ARGN} gave ${status}, not ${expected_status}:\n${out}${err}")
  endif()
  if("${out}${err}" MATCHES "${escape}")
    message(FATAL_ERROR "tercet ${ARGN} printed a control code")
  endif()
  return(PROPAGATE out err)
endfunction()

function(expect_working_demo)
  file(REMOVE_RECURSE ${scratch}/tercet-demo)
  tercet(0 demo ${ARGN})
  foreach(picture IN ITEMS keypoints patches pooled warped)
    expect_file(${scratch}/tercet-demo/${picture}.png)
  endforeach()
endfunction()

# For an installation in which neither GPU backend can load.
function(expect_only_the_cpu cause)
  tercet(0 devices)
  expect_text("${out}" "opencl    not available: ${cause}")

  tercet(0 devices --json)
  string(JSON id GET "${out}" devices 0 id)
  string(JSON problem GET "${out}" missing 1 problem)
  expect_text("${id}" cpu)
  expect_text("${problem}" "${prefix}/${libdir}/libtercet-opencl.so")

  tercet(1 demo --device opencl)
  expect_text("${err}" "the opencl backend is not available: ${cause}")
  expect_working_demo()
endfunction()

# Checks that includes point down the table of layers in docs/architecture.md.
#   cmake -DROOT=<source folder> -P layers.cmake
cmake_minimum_required(VERSION 3.25)

# From the top down. A file belongs to the deepest folder that holds it.
set(programs cli python/src)
set(public include/tercet include/tercet/c)
set(frontend src/api src/io src/ops src/formula src/core)
set(backends src/backend/cpu src/backend/cuda src/backend/opencl)
set(layers ${programs} ${public} ${frontend} ${backends}
  src/backend/common src/backend src/backend/portable src/base)

# Empty for a file in no layer. Of src/backend itself, only the interfaces are one.
function(layer_of file result)
  cmake_path(GET file PARENT_PATH folder)
  while(NOT folder STREQUAL "" AND NOT folder IN_LIST layers)
    cmake_path(GET folder PARENT_PATH folder)
    if(folder STREQUAL src/backend)
      set(folder "")
    endif()
  endwhile()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# Empty for a header that is generated or another project's.
function(find_header name includer result)
  cmake_path(GET includer PARENT_PATH beside)
  foreach(folder ${beside} src include cli)
    cmake_path(SET path NORMALIZE ${folder}/${name})
    if(EXISTS ${ROOT}/${path} AND NOT IS_DIRECTORY ${ROOT}/${path})
      set(${result} ${path} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()

# Empty if a file of this layer may include the header.
function(objection_to layer header result)
  layer_of(${header} target)
  list(FIND layers ${layer} own_row)
  list(FIND layers "${target}" target_row)
  set(objection "")
  if(target STREQUAL layer)
    # A layer is free within itself.
  elseif(target STREQUAL "")
    set(objection "which is in no layer")
  elseif(layer IN_LIST programs OR layer IN_LIST public)
    if(NOT target IN_LIST public OR target_row LESS own_row)
      set(objection "but only the public headers below it are open to ${layer}")
    endif()
  elseif(target IN_LIST backends)
    set(objection "but a backend is reached only through the interfaces")
  elseif(layer STREQUAL src/api AND target STREQUAL include/tercet/c)
    # The entry points define what these headers declare.
  elseif(layer STREQUAL src/base AND header STREQUAL include/tercet/c/base.h)
    # Dtypes and faults take their numbers from the ABI.
  elseif(target_row LESS own_row)
    set(objection "but ${target} is above ${layer}")
  endif()
  set(${result} "${objection}" PARENT_SCOPE)
endfunction()

cmake_path(ABSOLUTE_PATH ROOT NORMALIZE)
file(GLOB_RECURSE files RELATIVE ${ROOT}
  ${ROOT}/cli/* ${ROOT}/include/* ${ROOT}/python/src/* ${ROOT}/src/*)
list(FILTER files INCLUDE REGEX "\\.(c|cl|cpp|cu|cuh|h|hpp)$")
if(NOT files)
  message(FATAL_ERROR "There are no sources under ${ROOT}")
endif()

set(directive "^ *# *include *[\"<]([^\">]+)[\">]")
foreach(file IN LISTS files)
  layer_of(${file} layer)
  if(layer STREQUAL "")
    message(SEND_ERROR "${file} is in no layer")
    continue()
  endif()
  file(STRINGS ${ROOT}/${file} lines REGEX "${directive}")
  list(FILTER lines INCLUDE REGEX "${directive}")  # A semicolon in a comment splits its line.
  list(TRANSFORM lines REPLACE "${directive}.*" "\\1" OUTPUT_VARIABLE names)
  foreach(name IN LISTS names)
    find_header(${name} ${file} header)
    if(header)
      objection_to(${layer} ${header} objection)
      if(objection)
        message(SEND_ERROR "${file} includes ${header}, ${objection}")
      endif()
    endif()
  endforeach()
endforeach()

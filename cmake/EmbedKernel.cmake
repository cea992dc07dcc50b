# cmake -DROOT=<folder> -DSOURCE=<.cl file> -DNAME=<constant> -DOUTPUT=<.cpp file> -P this-file
# Writes an OpenCL source as a string constant, with the files that it includes pasted in.

cmake_policy(VERSION 3.25)

function(expand file result)
  get_property(seen GLOBAL PROPERTY seen_files)
  if(file IN_LIST seen)
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY seen_files ${file})

  file(READ ${file} text)
  string(REPLACE "#pragma once" "" text "${text}")
  string(REGEX MATCHALL "#include \"[^\"]+\"" directives "${text}")
  foreach(directive IN LISTS directives)
    string(REGEX REPLACE "#include \"(.+)\"" "\\1" header "${directive}")
    expand(${ROOT}/${header} contents)
    string(REPLACE "${directive}" "${contents}" text "${text}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

expand(${SOURCE} text)
file(WRITE ${OUTPUT} "namespace ${NAMESPACE} {
extern const char* const ${NAME} = R\"kernel(${text})kernel\";
}
")

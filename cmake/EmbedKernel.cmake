# cmake -DROOT=<folder> -DLIBRARIES=<folder> -DSOURCE=<.cl file> -DNAME=<constant>
#   -DOUTPUT=<.cpp file> -P this-file
# Writes an OpenCL source as a string constant, with the files that it includes pasted in. A header
# that is not found stays a directive, since libraries name some only for other compilers.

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
  cmake_path(GET file PARENT_PATH own_folder)
  foreach(directive IN LISTS directives)
    string(REGEX REPLACE "#include \"(.+)\"" "\\1" header "${directive}")
    foreach(folder IN ITEMS ${own_folder} ${ROOT} ${LIBRARIES})
      if(EXISTS ${folder}/${header})
        expand(${folder}/${header} contents)
        string(REPLACE "${directive}" "${contents}" text "${text}")
        break()
      endif()
    endforeach()
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

expand(${SOURCE} text)
file(WRITE ${OUTPUT} "namespace ${NAMESPACE} {
extern const char* const ${NAME} = R\"kernel(${text})kernel\";
}
")

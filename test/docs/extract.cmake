# Writes the C and C++ blocks of PAGES as sources in the current folder. A block with a main becomes
# one of PROGRAMS. Any other becomes a function in fragments.c or fragments.cpp.
#
# Code is full of semicolons and brackets, so it is never treated as a list.
cmake_minimum_required(VERSION 3.25)

set(c_function [[
static void sample_@line@_of_@name@(void) {
  tercet_array* x = new_input();
  {
@code@  }
  tercet_array_release(x);
}
]])
set(c_call "  sample_@line@_of_@name@();\n")

set(cpp_function [[
namespace samples::@name@ {
struct Sample@line@ : Inputs {
  void run() {
@code@  }
};
}
]])
set(cpp_call "  samples::@name@::Sample@line@().run();\n")

set(unwritten ${PROGRAMS})
foreach(page IN LISTS PAGES)
  cmake_path(GET page STEM stem)
  string(TOLOWER ${stem} name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${page} text)
  set(rest "${text}")

  while(rest MATCHES "```(c|cpp)\n(.*)")
    set(language ${CMAKE_MATCH_1})
    set(rest "${CMAKE_MATCH_2}")
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} code)

    # Makes the compiler and assert name the line of the page.
    string(FIND "${text}" "${rest}" start REVERSE)
    string(SUBSTRING "${text}" 0 ${start} before)
    string(REGEX REPLACE "[^\n]" "" newlines "${before}")
    string(LENGTH "\n${newlines}" line)
    string(PREPEND code "#line ${line} \"${page}\"\n")

    if(code MATCHES "\nint main\\(")
      set(program ${name}.${language})
      if(NOT program IN_LIST unwritten)
        message(FATAL_ERROR "${page}:${line}: a page may have one program in each language, and "
          "test/docs/CMakeLists.txt must list it, as ${program}")
      endif()
      list(REMOVE_ITEM unwritten ${program})
      file(WRITE ${program} "${code}")
    else()
      string(REGEX MATCHALL "#include <[^>]+>\n" includes "${code}")
      string(REGEX REPLACE "#include <[^>]+>" "" code "${code}")
      string(CONFIGURE "${${language}_function}" function @ONLY)
      string(CONFIGURE "${${language}_call}" call @ONLY)
      string(APPEND ${language}_functions ${includes} "${function}")
      string(APPEND ${language}_calls "  puts(\"${stem}.md:${line}\");\n  fflush(stdout);\n${call}")
    endif()
  endwhile()
endforeach()

if(unwritten OR NOT c_calls OR NOT cpp_calls)
  message(FATAL_ERROR "The pages lack fragments in C or C++, or these programs: ${unwritten}")
endif()
file(WRITE fragments.c
  "#include \"inputs.h\"\n${c_functions}void run_samples(void) {\n${c_calls}}\n")
file(WRITE fragments.cpp "#include <stdio.h>\n#include \"inputs.hpp\"\n"
  "${cpp_functions}void samples::run() {\n${cpp_calls}}\n")

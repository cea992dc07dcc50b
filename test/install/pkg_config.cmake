set(folder "moved here")
include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

set(ENV{PKG_CONFIG_LIBDIR} ${prefix}/${libdir}/pkgconfig)
unset(ENV{PKG_CONFIG_PATH})
run(${tool} --modversion tercet)
expect_equal("${out}" ${version})

run(${tool} --cflags --libs tercet)
separate_arguments(flags UNIX_COMMAND "${out}")
expect_text("${flags}" -I${prefix}/)
expect_text("${flags}" -L${prefix}/)
run(${cc} -std=c99 -pedantic-errors ${source}/examples/c/pool.c ${flags} -o from_c)
run(${cxx} -std=c++20 ${CMAKE_CURRENT_LIST_DIR}/consumer/pool.cpp ${flags} -o from_cpp)

# A program asks for the library by its soname, and so runs without the link that built it.
file(REMOVE ${prefix}/${libdir}/libtercet.so)
set(ENV{LD_LIBRARY_PATH} ${prefix}/${libdir})
expect_pooling(${scratch}/from_c)
expect_pooling(${scratch}/from_cpp)

include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

foreach(backend IN ITEMS cuda opencl)
  file(WRITE ${prefix}/${libdir}/libtercet-${backend}.so "not a shared library")
endforeach()
expect_only_the_cpu("its module does not load")

# A library that loads, but is no module.
file(COPY_FILE ${prefix}/${libdir}/libtercet.so ${prefix}/${libdir}/libtercet-opencl.so)
tercet(0 devices)
expect_text("${out}" "belongs to another build of Tercet")

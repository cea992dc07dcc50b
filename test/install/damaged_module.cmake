include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

foreach(backend IN ITEMS cuda opencl)
  file(WRITE ${prefix}/${libdir}/libtercet-${backend}.so "not a shared library")
endforeach()
expect_only_the_cpu("its module does not load")

# As after a download that stopped early.
foreach(backend IN ITEMS cuda opencl)
  execute_process(COMMAND head -c 100000 ${prefix}/${libdir}/libtercet.so
    OUTPUT_FILE ${prefix}/${libdir}/libtercet-${backend}.so COMMAND_ERROR_IS_FATAL ANY)
endforeach()
expect_only_the_cpu("its module does not load")

# A library that loads, but is no module.
file(COPY_FILE ${prefix}/${libdir}/libtercet.so ${prefix}/${libdir}/libtercet-opencl.so)
tercet(0 devices)
expect_text("${out}" "belongs to another build of Tercet")

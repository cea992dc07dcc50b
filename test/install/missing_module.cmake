include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

foreach(backend IN ITEMS cuda opencl)
  file(REMOVE ${prefix}/${libdir}/libtercet-${backend}.so)
endforeach()
expect_only_the_cpu("this build leaves it out")

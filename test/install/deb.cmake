include(${CMAKE_CURRENT_LIST_DIR}/checks.cmake)

run(${CMAKE_CPACK_COMMAND} --config ${build}/CPackConfig.cmake -C ${config} -B ${scratch})
file(GLOB package ${scratch}/tercet_${version}_*.deb)

function(expect_field field)
  run(dpkg-deb --field ${package} ${field})
  foreach(words IN LISTS ARGN)
    expect_text("${out}" ${words})
  endforeach()
endfunction()

# Libraries that are linked, and those that are not.
expect_field(Depends libgomp1 libhwy libpng libzip libopenblas0-openmp libtiff6)
if(has_opencl)
  expect_field(Depends libopencl1)
  expect_field(Recommends libclblast1)
endif()
if(has_cuda)
  expect_field(Suggests libcuda1 libnvrtc libcublas)
endif()

# It installs on a machine that has nothing of NVIDIA's.
run(dpkg-deb --field ${package} Depends Recommends)
expect_no_match("${out}" "cuda|nvidia|nvrtc|cublas")

run(dpkg-deb --info ${package} shlibs)
expect_equal("${out}" "libtercet 0 tercet (>= ${version})")

run(dpkg-deb --extract ${package} root)
foreach(file IN ITEMS ${includedir}/tercet/tercet.hpp ${libdir}/libtercet.so
    ${libdir}/cmake/Tercet/TercetConfig.cmake ${libdir}/pkgconfig/tercet.pc)
  expect_file(${scratch}/root/usr/${file})
endforeach()
run(${scratch}/root/usr/${bindir}/tercet devices)
expect_text("${out}" cpu)

include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

set(ENV{LC_ALL} C)
set(library ${prefix}/${libdir}/libtercet.so.${version})
file(GLOB modules ${prefix}/${libdir}/libtercet-*.so)

run(${readelf} --dynamic ${library})
expect_text("${out}" "soname: [libtercet.so.0]")
# What is linked is what a tool that repairs wheels would bundle.
expect_no_match("${out}" libtiff)

foreach(module IN LISTS modules)
  run(${nm} --dynamic --defined-only --format=just-symbols ${module})
  expect_equal("${out}" tercet_module)
endforeach()

# No search path leads back to the build.
foreach(binary IN LISTS library modules command)
  run(${readelf} --dynamic ${binary})
  string(REPLACE ${build} <build> out "${out}")
  expect_no_match("${out}" <build>)
endforeach()

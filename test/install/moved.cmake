include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

expect_file(${prefix}/${includedir}/tercet/tercet.hpp)
expect_file(${prefix}/${includedir}/tercet/c/tercet.h)

# The installation has the devices that the build has.
function(list_device_ids result)
  tercet(0 devices --json)
  string(REGEX MATCHALL "\"id\": \"[^\"]+\"" ${result} "${out}")
  return(PROPAGATE ${result})
endfunction()
list_device_ids(installed)
block(PROPAGATE built)
  set(command ${build}/bin/tercet)
  list_device_ids(built)
endblock()
expect_text("${installed}" cpu)
expect_text("${installed}" "${built}")

# It is found through a link too, as when it is put on the PATH.
file(CREATE_LINK ${command} ${scratch}/link SYMBOLIC)
set(command ${scratch}/link)
expect_working_demo(--device cpu)

# The photo that it used was its own.
file(REMOVE ${prefix}/${datadir}/tercet/coffee.png)
tercet(1 demo)
expect_text("${err}" "coffee.png' is missing")

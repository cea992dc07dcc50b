# One .deb with the library, its backends, the headers and the command.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tercet)
set(CPACK_PACKAGE_CONTACT "The Tercet maintainers")
set(CPACK_PACKAGE_DESCRIPTION "An array library with a C ABI and a header-only C++20 API.
This package holds the library, its backends, its headers and the tercet command.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES /build/ /\\.git)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# CPack could write shlibs itself, but would warn that the backend modules have no soname.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
file(WRITE ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA}
  "libtercet 0 tercet (>= ${PROJECT_VERSION})\n")

# dpkg-shlibdeps finds the libraries that are linked, but not those that load on first need.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-openmp | libopenblas0, libtiff6")

# A GPU's libraries are large and of no use without it, so they are only suggested.
set(suggestions "")
if(TERCET_BUILDS_OPENCL)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libclblast1)
  list(APPEND suggestions opencl-icd)
endif()
if(TERCET_BUILDS_CUDA)
  # Debian and NVIDIA name these packages differently.
  set(major ${CUDAToolkit_VERSION_MAJOR})
  set(release ${major}-${CUDAToolkit_VERSION_MINOR})
  list(APPEND suggestions libcuda1
    "libnvrtc${major} | cuda-nvrtc-${release}" "libcublas${major} | libcublas-${release}")
endif()
list(JOIN suggestions ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

include(CPack)

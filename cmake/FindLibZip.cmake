# Finds libzip and defines LibZip::LibZip. Its own CMake package is passed over, because Debian's
# fails unless libzip's command-line tools are installed too.
find_path(LibZip_INCLUDE_DIR zip.h)
find_library(LibZip_LIBRARY zip)
mark_as_advanced(LibZip_INCLUDE_DIR LibZip_LIBRARY)

if(EXISTS ${LibZip_INCLUDE_DIR}/zipconf.h)
  file(STRINGS ${LibZip_INCLUDE_DIR}/zipconf.h LibZip_VERSION REGEX "^#define LIBZIP_VERSION ")
  string(REGEX MATCH "[0-9.]+" LibZip_VERSION "${LibZip_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibZip
  REQUIRED_VARS LibZip_LIBRARY LibZip_INCLUDE_DIR VERSION_VAR LibZip_VERSION)

if(LibZip_FOUND AND NOT TARGET LibZip::LibZip)
  add_library(LibZip::LibZip UNKNOWN IMPORTED)
  set_target_properties(LibZip::LibZip PROPERTIES
    IMPORTED_LOCATION ${LibZip_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${LibZip_INCLUDE_DIR})
endif()

# Defines Tercet::tercet. The library's dependencies are all private, so none has to be found.
# The targets go by their real path: CMake may come here through the link from /lib to /usr/lib.
get_filename_component(_tercet_targets "${CMAKE_CURRENT_LIST_DIR}/TercetTargets.cmake" REALPATH)
include("${_tercet_targets}")
unset(_tercet_targets)

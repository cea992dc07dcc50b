# What an installation holds. Its parts find each other by relative paths, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS tercet EXPORT Tercet INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE ${PROJECT_BINARY_DIR}/NOTICE TYPE DOC)

# The library looks for its backend modules beside itself.
foreach(module IN ITEMS tercet_cuda tercet_opencl)
  if(TARGET ${module})
    install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()

if(TARGET tercet_cli)
  install(TARGETS tercet_cli)
  install(FILES data/coffee.png data/README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/tercet)
endif()

# For find_package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tercet)
install(EXPORT Tercet NAMESPACE Tercet:: FILE TercetTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(TercetConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/TercetConfig.cmake ${PROJECT_BINARY_DIR}/TercetConfigVersion.cmake
  DESTINATION ${package_folder})

# For pkg-config.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_libraries ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tercet.pc.in tercet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tercet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

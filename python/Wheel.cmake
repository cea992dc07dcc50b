# What a wheel holds beside the Python files, laid out inside the package as in any installation.

# A wheel has no symbolic links, so the library's one file bears its soname.
get_target_property(soversion tercet SOVERSION)
set_target_properties(tercet PROPERTIES VERSION ${soversion})
set_target_properties(tercet_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)

set(libraries tercet)
if(TERCET_BUILDS_OPENCL)
  list(APPEND libraries tercet_opencl)
endif()
if(TERCET_BUILDS_CUDA)
  list(APPEND libraries tercet_cuda)
  # Where NVIDIA's wheels put NVRTC and cuBLAS: in one folder from CUDA 13 on, and in two before.
  set(nvidia $ORIGIN/../../nvidia)
  set_property(TARGET tercet_cuda PROPERTY INSTALL_RPATH
    ${nvidia}/cu${CUDAToolkit_VERSION_MAJOR}/lib ${nvidia}/cuda_nvrtc/lib ${nvidia}/cublas/lib)
endif()

install(TARGETS tercet_python LIBRARY DESTINATION . COMPONENT wheel)
install(TARGETS ${libraries} tercet_cli
  LIBRARY DESTINATION lib COMPONENT wheel NAMELINK_SKIP
  RUNTIME DESTINATION bin COMPONENT wheel)
install(FILES ../data/coffee.png ../data/README.md DESTINATION share/tercet COMPONENT wheel)
install(FILES ${PROJECT_BINARY_DIR}/NOTICE DESTINATION . COMPONENT wheel)

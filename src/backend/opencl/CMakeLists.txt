add_library(tercet_opencl MODULE
  average.cpp
  blur.cpp
  compile.cpp
  copy.cpp
  driver.cpp
  expression.cpp
  homography.cpp
  index.cpp
  interop.cpp
  match.cpp
  matmul.cpp
  matmul/clblast.cpp
  nms.cpp
  pool.cpp
  random.cpp
  reduce.cpp
  resize.cpp
  roi.cpp
  roi_align.cpp
  roi_backward.cpp
  roi_claim.cpp
  roi_scatter.cpp
  runtime.cpp
  sample.cpp
  sample_backward.cpp
  scan.cpp
  sift/sift.cpp
  sort.cpp
  unpool.cpp
  unwrap.cpp
  wrap.cpp)

# CLBlast is loaded on first need, so only its header is used here.
target_include_directories(tercet_opencl SYSTEM PRIVATE ${CLBlast_INCLUDE_DIR})

# The source of sift/detect.cl becomes the constant kSiftDetectSource.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(file IN LISTS kernel_files)
  string(REGEX MATCHALL "[a-z0-9]+[/_.]" words ${file})
  set(name k)
  foreach(word IN LISTS words)
    string(REGEX MATCH "^(.)(.*).$" word ${word})
    string(TOUPPER ${CMAKE_MATCH_1} initial)
    string(APPEND name ${initial}${CMAKE_MATCH_2})
  endforeach()
  tercet_embed(tercet_opencl tercet::impl::opencl ${name}Source ${file})
endforeach()

set_target_properties(tercet_opencl PROPERTIES OUTPUT_NAME tercet-opencl)
target_compile_definitions(tercet_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(tercet_opencl PRIVATE tercet_gpu_common OpenCL::OpenCL)
tercet_precompile(tercet_opencl)
tercet_seal(tercet_opencl)

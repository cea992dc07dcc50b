add_library(tercet_opencl MODULE
  blur.cpp
  copy.cpp
  driver.cpp
  expression.cpp
  index.cpp
  matmul.cpp
  matmul/clblast.cpp
  pool.cpp
  random.cpp
  reduce.cpp
  roi.cpp
  runtime.cpp
  sample.cpp
  scan.cpp
  sift/sift.cpp
  sort.cpp
  unwrap.cpp)

# CLBlast is loaded on first need, so only its header is used here.
target_include_directories(tercet_opencl SYSTEM PRIVATE ${CLBlast_INCLUDE_DIR})

file(GLOB kernel_headers CONFIGURE_DEPENDS *.h ../portable/*.h)
function(embed_kernels name source)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernel.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DNAME=${name} -DOUTPUT=${output}
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source} -P ${script}
    DEPENDS ${source} ${kernel_headers} ${script}
    COMMENT "Embedding ${source}"
    VERBATIM)
  target_sources(tercet_opencl PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

embed_kernels(kBlurSource blur.cl)
embed_kernels(kConvertSource convert.cl)
embed_kernels(kCopySource copy.cl)
embed_kernels(kMatmulConvolveSource matmul/convolve.cl)
embed_kernels(kMatmulDotsSource matmul/dots.cl)
embed_kernels(kMatmulTilesSource matmul/tiles.cl)
embed_kernels(kPoolSource pool.cl)
embed_kernels(kReduceSource reduce.cl)
embed_kernels(kRoiSource roi.cl)
embed_kernels(kSampleSource sample.cl)
embed_kernels(kSampleBackwardSource sample_backward.cl)
embed_kernels(kScanSource scan.cl)
embed_kernels(kSiftDescribeSource sift/describe.cl)
embed_kernels(kSiftDetectSource sift/detect.cl)
embed_kernels(kSortSource sort.cl)
embed_kernels(kUnwrapSource unwrap.cl)

set_target_properties(tercet_opencl PROPERTIES OUTPUT_NAME tercet-opencl)
target_compile_definitions(tercet_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(tercet_opencl PRIVATE OpenCL::OpenCL)
tercet_seal(tercet_opencl)

add_library(tercet_opencl MODULE
  blur.cpp
  compile.cpp
  copy.cpp
  driver.cpp
  expression.cpp
  index.cpp
  interop.cpp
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

function(embed_kernels name source)
  tercet_embed(tercet_opencl tercet::impl::opencl ${name} ${source})
endfunction()

embed_kernels(kBlurSource blur.cl)
embed_kernels(kConvertSource convert.cl)
embed_kernels(kCopySource copy.cl)
embed_kernels(kIndexCheckSource index_check.cl)
embed_kernels(kIndexSource index.cl)
embed_kernels(kMatmulConvolveSource matmul/convolve.cl)
embed_kernels(kMatmulDotsSource matmul/dots.cl)
embed_kernels(kMatmulTilesSource matmul/tiles.cl)
embed_kernels(kPoolSource pool.cl)
embed_kernels(kRandomSource random.cl)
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
target_link_libraries(tercet_opencl PRIVATE tercet_gpu_common OpenCL::OpenCL)
tercet_precompile(tercet_opencl)
tercet_seal(tercet_opencl)

# CMake knows this flag itself only from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

# A library of its own, so that a test can compile generated source where there is no GPU.
add_library(tercet_nvrtc STATIC nvrtc.cpp)
target_include_directories(tercet_nvrtc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(tercet_nvrtc PRIVATE
  TERCET_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}" TERCET_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(tercet_nvrtc PUBLIC tercet_gpu_common ${CMAKE_DL_LIBS})

add_library(tercet_cuda MODULE
  average.cu
  blur.cu
  convert.cu
  copy.cu
  driver.cu
  expression.cu
  homography.cu
  index.cu
  match.cu
  matmul.cu
  matmul/cublas.cu
  nms.cu
  pool.cu
  random.cu
  rearrange.cu
  reduce.cu
  resize.cu
  roi.cu
  roi_align.cu
  roi_backward.cu
  roi_claim.cu
  roi_scatter.cu
  sample.cu
  sample_backward.cu
  scan.cu
  sift/describe.cu
  sift/detect.cu
  sort.cu
  sort_radix.cu
  transpose.cu
  unpool.cu
  unwrap.cu
  wrap.cu)

# cuBLAS is loaded on first need. This is where to look if the loader does not know of it.
cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cublas_folder)
set_source_files_properties(matmul/cublas.cu PROPERTIES
  COMPILE_DEFINITIONS TERCET_CUBLAS_FOLDER="${cublas_folder}")

# With the runtime linked in, the module needs nothing but the driver.
set_target_properties(tercet_cuda PROPERTIES
  OUTPUT_NAME tercet-cuda
  CUDA_STANDARD 20
  CUDA_RUNTIME_LIBRARY Static
  CUDA_VISIBILITY_PRESET hidden)
target_link_libraries(tercet_cuda PRIVATE tercet_nvrtc ${CMAKE_DL_LIBS})
tercet_seal(tercet_cuda)

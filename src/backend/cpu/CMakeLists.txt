find_package(hwy CONFIG REQUIRED)
find_package(OpenBLAS CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(tercet_cpu OBJECT
  average.cpp
  blur.cpp
  convert.cpp
  copy.cpp
  driver.cpp
  expression.cpp
  fold.cpp
  homography.cpp
  index.cpp
  instruction.cpp
  lane_steps.cpp
  match.cpp
  matmul.cpp
  nms.cpp
  parallel.cpp
  pool.cpp
  pool_lines.cpp
  pool_plan.cpp
  random.cpp
  reduce.cpp
  resize.cpp
  resize_table.cpp
  roi.cpp
  roi_align.cpp
  roi_backward.cpp
  roi_schedule.cpp
  sample.cpp
  sample_backward.cpp
  scan.cpp
  shuffle.cpp
  sift/describe.cpp
  sift/detect.cpp
  sift/sift.cpp
  sort/sort.cpp
  unpool.cpp
  unwrap.cpp
  wrap.cpp
  wrap_row.cpp)
target_link_libraries(tercet_cpu PUBLIC tercet_headers hwy::hwy OpenMP::OpenMP_CXX)

# OpenBLAS is loaded on first need, so only its header is used here.
add_library(tercet_openblas STATIC matmul/openblas.cpp)
target_include_directories(tercet_openblas SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(tercet_openblas PRIVATE tercet_headers OpenMP::OpenMP_CXX)
target_link_libraries(tercet_cpu PRIVATE tercet_openblas)

# AVX-512, AVX2 and one baseline, all with vectors of a fixed size. The baseline needs several
# lanes; the GCC fault for which Highway shuns them concerns an operation that is not used here.
target_compile_definitions(tercet_cpu PRIVATE
  "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSE4|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)"
  HWY_BROKEN_EMU128=0)
target_compile_options(tercet_cpu PRIVATE -fno-trapping-math ${TERCET_KERNEL_OPTIMISATION})

find_package(hwy CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(tercet_cpu OBJECT
  blur.cpp
  convert.cpp
  copy.cpp
  driver.cpp
  parallel.cpp
  pool.cpp
  roi.cpp
  sample.cpp
  sample_backward.cpp
  sift/describe.cpp
  sift/detect.cpp
  sift/sift.cpp
  unwrap.cpp)
target_link_libraries(tercet_cpu PUBLIC tercet_headers hwy::hwy OpenMP::OpenMP_CXX)

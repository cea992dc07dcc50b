find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(tercet_bench_support STATIC arguments.cpp)
target_link_libraries(tercet_bench_support PUBLIC Tercet::tercet fmt::fmt)

add_executable(tercet_bench speed.cpp workloads.cpp)
target_link_libraries(tercet_bench PRIVATE tercet_bench_support benchmark::benchmark)

add_executable(tercet_sift_quality match.cpp sift_quality.cpp)
target_link_libraries(tercet_sift_quality PRIVATE tercet_bench_support OpenMP::OpenMP_CXX)

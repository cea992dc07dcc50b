find_package(GTest 1.12 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C CXX)

set(skip_status 77)
set(common_headers <complex> <filesystem> <random> <gtest/gtest.h>)

file(GLOB globbed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} reference/*.cpp support/*.cpp)
add_library(tercet_test_support STATIC ${globbed})
target_include_directories(tercet_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tercet_test_support PRIVATE
  TERCET_SKIP_STATUS=${skip_status} TERCET_SOURCE_DATA="${PROJECT_SOURCE_DIR}/data")
target_link_libraries(tercet_test_support PUBLIC Tercet::tercet GTest::gtest OpenMP::OpenMP_CXX)
tercet_precompile(tercet_test_support ${common_headers})

# The references do the work; optimising the test bodies would only slow the build.
target_compile_options(tercet_test_support PRIVATE -O2 INTERFACE -Og)

file(GLOB globbed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM globbed interop_cuda.cpp interop_opencl.cpp)
add_executable(tercet_tests ${globbed})
target_link_libraries(tercet_tests PRIVATE tercet_test_support)
tercet_precompile(tercet_tests ${common_headers})
add_dependencies(tercet_tests
  tercet_example_corners tercet_example_kmeans tercet_example_regression)

file(GLOB globbed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} large/*.cpp)
add_executable(tercet_large_tests ${globbed})
target_link_libraries(tercet_large_tests PRIVATE tercet_test_support)

# Runs the tests that match the filter. Further arguments are properties of the CTest entry.
function(tercet_add_run name program filter)
  add_test(NAME ${name} COMMAND ${program} --gtest_filter=${filter} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skip_status} ${ARGN})
endfunction()

# Tests that belong to no backend run with the CPU's.
tercet_add_run(cpu tercet_tests "-*/cuda:*/opencl")
tercet_add_run(cuda tercet_tests "*/cuda")

# PoCL spends most of its time compiling, on one core, so its tests run in two parts, and first.
set(expression_tests "Create.*/opencl:Elementwise.*/opencl:Expression.*/opencl:Promotion.*/opencl")
tercet_add_run(opencl tercet_tests "*/opencl:-${expression_tests}" COST 400)
tercet_add_run(opencl_expressions tercet_tests ${expression_tests} COST 200)

foreach(simd avx2 baseline)
  tercet_add_run(cpu_${simd} tercet_tests "*/cpu" ENVIRONMENT TERCET_CPU_SIMD=${simd})
endforeach()

# PoCL can pose as a device whose work-groups hold only 64 items. These reach every kernel family.
set(small_group_tests
  AffineGrid.MapsPixelCentres
  Cast.ConvertsEveryLength
  Conv2d.MatchesReferenceOnDepthwiseLayers
  Copy.TransposesCroppedAndFlippedViews
  Expression.CoversEveryLength
  GaussianBlur.MatchesReferenceOnLargeImages
  GridSample.MatchesReferenceOnLargeWarps
  GridSampleBackward.MatchesReferenceUnderStrongScaling
  Matmul.MultipliesSquaresOf32And1024
  Matmul.TakesManyTinyMatrices
  MaxPool.MatchesReferenceOnLargeImagesAndWindows
  Nonzero.MatchesReferenceAtEveryDensity
  RandomNumbers.StreamsNeverChange
  Reduce.MatchesReferenceOnEveryKindOfShape
  RoiPool.MatchesReferenceOnLargeImagesAndOutputs
  Scan.MatchesReferenceOnEveryKindOfShape
  Sift.AgreesWithTheCpu
  Sift.HasTheSameBitsAsOnTheCpu
  Subscripting.TheLastOfManyWritesToOnePlaceWins
  TopK.MatchesReferenceForEveryK
  Unwrap.MatchesReferenceOnLargeImagesAndWindows
  Vecdot.CountsPastTheLastWholeFloat32)
list(TRANSFORM small_group_tests APPEND /opencl)
list(JOIN small_group_tests : small_group_filter)
tercet_add_run(opencl_small_groups tercet_tests ${small_group_filter}
  ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=64)

foreach(backend cpu cuda opencl)
  tercet_add_run(large_${backend} tercet_large_tests "*/${backend}" LABELS large RUN_SERIAL ON)
endforeach()

# Host programs that call CUDA or OpenCL themselves.
function(tercet_add_host_program backend library)
  add_executable(tercet_${backend}_interop_tests interop_${backend}.cpp)
  target_link_libraries(tercet_${backend}_interop_tests PRIVATE tercet_test_support ${library})
  tercet_add_run(interop_${backend} tercet_${backend}_interop_tests "*")
endfunction()

if(TERCET_BUILDS_CUDA)
  tercet_add_host_program(cuda CUDA::cudart_static)
endif()
if(TERCET_BUILDS_OPENCL)
  tercet_add_host_program(opencl OpenCL::OpenCL)
  target_compile_definitions(tercet_opencl_interop_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
endif()

add_subdirectory(c)
if(TERCET_BUILD_CLI)
  add_subdirectory(cli)
  if(TERCET_INSTALL)
    add_subdirectory(install)
  endif()
endif()
add_subdirectory(docs)
add_subdirectory(io)
if(TERCET_BUILDS_CUDA)
  add_subdirectory(nvrtc)
endif()

find_package(GTest 1.12 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C CXX)

set(skip_status 77)
set(common_headers <complex> <filesystem> <random> <gtest/gtest.h> <tercet/tercet.hpp>)

add_library(tercet_test_support STATIC
  reference/blur.cpp
  reference/elementwise.cpp
  reference/index.cpp
  reference/match.cpp
  reference/matmul.cpp
  reference/nms.cpp
  reference/pool.cpp
  reference/random.cpp
  reference/reduce.cpp
  reference/resize.cpp
  reference/roi.cpp
  reference/roi_align.cpp
  reference/sample.cpp
  reference/sift.cpp
  reference/sort.cpp
  reference/view.cpp
  reference/window.cpp
  support/checks.cpp
  support/device_test.cpp
  support/dtypes.cpp
  support/features.cpp
  support/main.cpp
  support/process.cpp
  support/products.cpp
  support/random.cpp
  support/sampling.cpp
  support/tensor.cpp
  support/tour.cpp
  support/views.cpp
  support/windows.cpp)
target_include_directories(tercet_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tercet_test_support PRIVATE
  TERCET_SKIP_STATUS=${skip_status} TERCET_SOURCE_DATA="${PROJECT_SOURCE_DIR}/data")
target_link_libraries(tercet_test_support PUBLIC Tercet::tercet GTest::gtest OpenMP::OpenMP_CXX)
tercet_precompile(tercet_test_support ${common_headers})

# The references do the work, so the test bodies take whichever level compiles fastest.
target_compile_options(tercet_test_support PRIVATE -O2 INTERFACE $<IF:$<CXX_COMPILER_ID:GNU>,-Og,-O0>)

add_executable(tercet_tests
  agreement.cpp
  arrange.cpp
  blur.cpp
  cast.cpp
  color.cpp
  conv.cpp
  copy.cpp
  create.cpp
  device.cpp
  elementwise.cpp
  examples.cpp
  exhaustion.cpp
  expression.cpp
  features.cpp
  fork.cpp
  homography.cpp
  index.cpp
  interop.cpp
  interop_allocator.cpp
  interop_dlpack.cpp
  kernel_cache.cpp
  match.cpp
  matmul.cpp
  memory.cpp
  nms.cpp
  pool.cpp
  pool_backward.cpp
  pool_layouts.cpp
  print.cpp
  promotion.cpp
  properties.cpp
  random.cpp
  reduce.cpp
  resize.cpp
  roi.cpp
  roi_align.cpp
  roi_backward.cpp
  sample.cpp
  sample_affine.cpp
  sample_backward.cpp
  sample_backward_bits.cpp
  sample_crowded.cpp
  sample_layouts.cpp
  sample_perspective.cpp
  sample_transformer.cpp
  scan.cpp
  sift.cpp
  sift_accuracy.cpp
  sift_options.cpp
  sift_tiles.cpp
  sort.cpp
  stream.cpp
  threads.cpp
  unique.cpp
  unwrap.cpp
  view.cpp
  wrap.cpp)
target_link_libraries(tercet_tests PRIVATE tercet_test_support)
tercet_precompile(tercet_tests ${common_headers} <support/device_test.hpp>)
add_dependencies(tercet_tests
  tercet_example_corners tercet_example_kmeans tercet_example_regression)

add_executable(tercet_large_tests
  large/arrays.cpp
  large/long_axes.cpp
  large/match.cpp
  large/resize.cpp
  large/roi.cpp
  large/sift.cpp
  large/soak.cpp)
target_link_libraries(tercet_large_tests PRIVATE tercet_test_support)
tercet_precompile(tercet_large_tests ${common_headers} <support/device_test.hpp>)

# Runs the tests that match the filter. Further arguments are properties of the CTest entry.
function(tercet_add_run name program filter)
  add_test(NAME ${name} COMMAND ${program} --gtest_filter=${filter} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skip_status} ${ARGN})
endfunction()

# Tests that belong to no backend run with the CPU's.
tercet_add_run(cpu tercet_tests "-*/cuda:*/opencl")
tercet_add_run(cuda tercet_tests "*/cuda")

# PoCL spends most of its time compiling, on one core, so its tests run in parts, and first. The
# quick suite has no time for the heavy part, and reaches those kernels in small groups instead.
set(expression_tests Create Elementwise Expression Promotion)
set(heavy_tests CrowdedSampling GridSample* Sift* SpatialTransformer WarpPerspective)
foreach(part expression_tests heavy_tests)
  list(TRANSFORM ${part} APPEND .*/opencl)
  list(JOIN ${part} : ${part})
endforeach()
tercet_add_run(opencl tercet_tests "*/opencl:-${expression_tests}:${heavy_tests}" COST 500)
tercet_add_run(opencl_heavy tercet_tests ${heavy_tests} LABELS large)
tercet_add_run(opencl_expressions tercet_tests ${expression_tests} COST 200)

foreach(simd avx2 baseline)
  tercet_add_run(cpu_${simd} tercet_tests "*/cpu" ENVIRONMENT TERCET_CPU_SIMD=${simd})
endforeach()

# PoCL can pose as a device whose work-groups hold only 64 items. Between them, the two lists reach
# every kernel family.
set(small_group_tests
  GridSample.MatchesReferenceOnLargeWarps
  GridSampleBackward.AddsUpSamplesThatAllFallOnOnePixel
  GridSampleBackward.MatchesReferenceUnderStrongScaling
  Matmul.MultipliesSquaresOf32And1024
  Sift.AgreesWithTheCpu
  Sift.HasTheSameBitsAsOnTheCpu
  Unwrap.MatchesReferenceOnLargeImagesAndWindows)
set(more_small_group_tests
  AffineGrid.MapsPixelCentres
  Cast.ConvertsEveryLength
  Conv2d.MatchesReferenceOnDepthwiseLayers
  Conv2d.MatchesReferenceOnLayersWithManyFilters
  Copy.TransposesCroppedAndFlippedViews
  Expression.CoversEveryLength
  FindHomography.DependsOnTheSeedButNotOnTheDevice
  GaussianBlur.MatchesReferenceOnLargeImages
  Match.AgreesWithTheReference
  Matmul.TakesManyTinyMatrices
  MaxPool.MatchesReferenceOnLargeImagesAndWindows
  Nms.MatchesReferenceAtEveryCount
  Nonzero.MatchesReferenceAtEveryDensity
  Pooling.MatchesReferenceOnLargeImagesAndWindows
  Pooling.UnpoolingKeepsTheLastOfEqualIndicesAndSkipsWildOnes
  RandomNumbers.StreamsNeverChange
  Reduce.MatchesReferenceOnEveryKindOfShape
  Resize.MatchesReferenceOnWideImagesAndManyPlanes
  RoiAlign.MatchesReferenceOnRandomGeometry
  RoiBackward.MatchesReferenceOnLargeImagesAndManyBoxes
  RoiBackward.MatchesReferenceWhereFewPixelsGetAGradient
  RoiPool.MatchesReferenceOnLargeImagesAndOutputs
  Scan.MatchesReferenceOnEveryKindOfShape
  Scan.SumsLongRunsExactly
  Sort.MatchesReferenceOnLongRows
  Subscripting.TheLastOfManyWritesToOnePlaceWins
  TopK.MatchesReferenceForEveryK
  Vecdot.CountsPastTheLastWholeFloat32
  Wrap.MatchesReferenceOnCommonWindows)
foreach(part small_group_tests more_small_group_tests)
  list(TRANSFORM ${part} APPEND /opencl)
  list(JOIN ${part} : ${part})
endforeach()
set(small_groups ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=64)
tercet_add_run(opencl_small_groups tercet_tests ${small_group_tests} COST 250 ${small_groups})
tercet_add_run(opencl_more_small_groups tercet_tests ${more_small_group_tests}
  LABELS large ${small_groups})

# Oclgrind only prints what it finds, and cannot run an instruction that its own inliner emits.
set(oclgrind oclgrind --data-races --check-api
  --build-options "-fno-inline -Dalways_inline=unused")
foreach(case FeatureMaps ChannelsLastPhotos)
  add_test(NAME oclgrind.${case}
    COMMAND ${oclgrind} $<TARGET_FILE:tercet_tests> --gtest_filter=Agreement.HoldsOn${case}/opencl)
  set_tests_properties(oclgrind.${case} PROPERTIES LABELS oclgrind
    ENVIRONMENT "TERCET_KERNEL_CACHE=off;TERCET_MEMORY_CACHE_MB=0;TERCET_REQUIRE_BACKENDS=opencl"
    FAIL_REGULAR_EXPRESSION "Kernel: ;OCLGRIND;Oclgrind")
endforeach()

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

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_subdirectory(c)
if(TERCET_BUILD_CLI)
  add_subdirectory(cli)
  if(TERCET_INSTALL)
    add_subdirectory(install)
  endif()
endif()
add_subdirectory(docs)
add_subdirectory(io)
if(NOT TERCET_SANITIZE)  # A sanitizer has a malloc of its own.
  add_subdirectory(host_exhaustion)
endif()
if(TERCET_BUILDS_CUDA)
  add_subdirectory(nvrtc)
endif()
if(TERCET_SANITIZE MATCHES thread)
  add_executable(tercet_thread_tests expression.cpp matmul.cpp stream.cpp threads.cpp)
  target_link_libraries(tercet_thread_tests PRIVATE tercet_test_support)
  # Archer tells ThreadSanitizer how OpenMP orders its threads.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libarcher.so
    OUTPUT_VARIABLE archer OUTPUT_STRIP_TRAILING_WHITESPACE)
  tercet_add_run(threads tercet_thread_tests "*Threads*/cpu:Exit.*/cpu:Streams.*/cpu"
    ENVIRONMENT OMP_TOOL_LIBRARIES=${archer})
endif()
if(TERCET_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()

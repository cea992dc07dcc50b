list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(fmt REQUIRED)
find_package(Random123 REQUIRED)
find_package(Threads REQUIRED)

# Philox is compiled into the binaries, so its notice has to travel with them.
file(READ ${Random123_INCLUDE_DIR}/Random123/philox.h philox)
string(FIND "${philox}" "*/" notice_end)
string(SUBSTRING "${philox}" 0 ${notice_end} notice)
string(REPLACE "/*" "Tercet's binaries hold Philox, from the Random123 library.\n" notice "${notice}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/NOTICE CONTENT "${notice}")

# The library and its modules share C++ types, so each side records which headers it saw.
file(GLOB interface_headers CONFIGURE_DEPENDS base/*.hpp backend/*.hpp backend/portable/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interface_headers})
set(digest ${PROJECT_VERSION})
foreach(header IN LISTS interface_headers)
  file(SHA1 ${header} header_digest)
  string(SHA1 digest "${digest}${header_digest}")
endforeach()
file(CONFIGURE OUTPUT generated/interface_digest.hpp CONTENT
  "#pragma once\ninline constexpr const char* kInterfaceDigest = \"${digest}\";\n")

add_library(tercet_headers INTERFACE)
target_include_directories(tercet_headers INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(tercet_headers INTERFACE Random123::Random123)

# Exports only what starts with tercet_, and stays loaded once loaded.
function(tercet_seal target)
  set(script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:-z,nodelete)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  target_link_libraries(${target} PRIVATE tercet_headers)
endfunction()

# Gives the target a string constant that holds kernel source, with its includes pasted in.
function(tercet_embed target namespace name source)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernel.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  file(GLOB headers CONFIGURE_DEPENDS *.h ../portable/*.h)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DLIBRARIES=${Random123_INCLUDE_DIR}
      -DNAMESPACE=${namespace} -DNAME=${name}
      -DOUTPUT=${output} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source} -P ${script}
    DEPENDS ${source} ${headers} ${script}
    COMMENT "Embedding ${source}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES
    COMPILE_OPTIONS -Wno-overlength-strings SKIP_PRECOMPILE_HEADERS ON)
endfunction()

add_subdirectory(formula)
add_subdirectory(io)

add_library(tercet SHARED
  api/arrange.cpp
  api/array.cpp
  api/base.cpp
  api/blur.cpp
  api/boundary.cpp
  api/colmap.cpp
  api/color.cpp
  api/conv.cpp
  api/create.cpp
  api/device.cpp
  api/dlpack.cpp
  api/elementwise.cpp
  api/homography.cpp
  api/image.cpp
  api/index.cpp
  api/interop.cpp
  api/match.cpp
  api/matmul.cpp
  api/nms.cpp
  api/npy.cpp
  api/pool.cpp
  api/print.cpp
  api/promotion.cpp
  api/random.cpp
  api/reduce.cpp
  api/resize.cpp
  api/roi.cpp
  api/sample.cpp
  api/scan.cpp
  api/sift.cpp
  api/sort.cpp
  api/unique.cpp
  api/unwrap.cpp
  api/view.cpp
  core/allocator.cpp
  core/array.cpp
  core/call.cpp
  core/device.cpp
  core/fail.cpp
  core/holds.cpp
  core/layout.cpp
  core/memory_pool.cpp
  core/module.cpp
  core/native_scope.cpp
  core/registry.cpp
  core/stream.cpp
  ops/arrange.cpp
  ops/blur.cpp
  ops/channels_last.cpp
  ops/checks.cpp
  ops/color.cpp
  ops/conv.cpp
  ops/copy.cpp
  ops/create.cpp
  ops/dlpack.cpp
  ops/elementwise.cpp
  ops/expression.cpp
  ops/external.cpp
  ops/features.cpp
  ops/fold.cpp
  ops/gather.cpp
  ops/handover.cpp
  ops/homography.cpp
  ops/index.cpp
  ops/interop.cpp
  ops/match.cpp
  ops/matmul.cpp
  ops/merge.cpp
  ops/multiply.cpp
  ops/nms.cpp
  ops/nonzero.cpp
  ops/pass.cpp
  ops/pool.cpp
  ops/promotion.cpp
  ops/random.cpp
  ops/reduce.cpp
  ops/reduce_axes.cpp
  ops/resize.cpp
  ops/resize_axis.cpp
  ops/roi.cpp
  ops/sample.cpp
  ops/sample_backward.cpp
  ops/sample_plan.cpp
  ops/scalar.cpp
  ops/scan.cpp
  ops/selection.cpp
  ops/shape.cpp
  ops/sift.cpp
  ops/sift_plan.cpp
  ops/sift_pyramid.cpp
  ops/sort.cpp
  ops/unique.cpp
  ops/unwrap.cpp
  ops/window.cpp
  ops/wrap.cpp)
add_library(Tercet::tercet ALIAS tercet)
# The ABI only grows, so its version stays whatever the release's is.
set_target_properties(tercet PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(tercet INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# A project in C alone has no C++ compiler to ask this of.
target_compile_features(tercet INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_link_libraries(tercet PRIVATE
  tercet_cpu tercet_formula tercet_io fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
tercet_precompile(tercet <filesystem> <fmt/core.h>)
tercet_seal(tercet)

add_subdirectory(backend/common)
add_subdirectory(backend/cpu)

if(TERCET_BUILDS_CUDA)
  add_subdirectory(backend/cuda)
  add_dependencies(tercet tercet_cuda)
endif()
if(TERCET_BUILDS_OPENCL)
  add_subdirectory(backend/opencl)
  add_dependencies(tercet tercet_opencl)
endif()

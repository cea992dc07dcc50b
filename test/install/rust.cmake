include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

run(${tool} --edition 2021 ${source}/examples/rust/pool.rs -L ${prefix}/${libdir})
set(ENV{LD_LIBRARY_PATH} ${prefix}/${libdir})
expect_pooling(${scratch}/pool)

include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

set(ENV{LD_LIBRARY_PATH} ${prefix}/${libdir})
expect_pooling(${tool} ${source}/examples/ctypes/pool.py)

include(${CMAKE_CURRENT_LIST_DIR}/embedding.cmake)

# Finding nvcc is slow, and the case of add_subdirectory has done it.
expect_clean_embedding(-D way=FetchContent -D language=CXX -D TERCET_CUDA=OFF)

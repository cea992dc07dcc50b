include(${CMAKE_CURRENT_LIST_DIR}/embedding.cmake)

# Poses as a machine with a GPU that is no compiler's default.
file(WRITE ${scratch}/tools/nvidia-smi "#!/bin/sh\necho 8.9\n")
file(CHMOD ${scratch}/tools/nvidia-smi PERMISSIONS OWNER_READ OWNER_EXECUTE)
set(ENV{PATH} ${scratch}/tools:$ENV{PATH})

expect_clean_embedding(-D way=add_subdirectory -D language=C -D TERCET_CUDA=${has_cuda})

# Tercet is compiled for that GPU, and does not choose it for the project.
if(has_cuda)
  find_compile_command("/src/backend/cuda/pool.cu -o [^ ]+")
  expect_text("${out}" arch=compute_89)
  load_cache(${scratch} READ_WITH_PREFIX "" CMAKE_CUDA_ARCHITECTURES)
  expect_no_match("${CMAKE_CUDA_ARCHITECTURES}" 89)
endif()

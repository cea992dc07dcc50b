set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TERCET_WARNINGS_AS_ERRORS})

# An enclosing project may have set these. File-local names repeat, and modules are found by name.
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_DEBUG_POSTFIX "")

# It may also name no build type, which would leave the kernels unoptimised.
add_compile_options($<$<CONFIG:>:-O3>)
add_compile_definitions($<$<CONFIG:>:NDEBUG>)

# Contraction is off so that every backend rounds alike; the code says fma where it means it.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-Wall,-Wextra>")

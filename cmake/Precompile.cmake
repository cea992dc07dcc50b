# Most small sources spend half of their compile time on the same standard headers.

# A launcher is usually ccache, which by default caches nothing that uses a precompiled header.
if(CMAKE_CXX_COMPILER_LAUNCHER AND NOT DEFINED CMAKE_DISABLE_PRECOMPILE_HEADERS)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# Precompiles the common standard headers and any further ones, which pays from about five sources
# on. A precompiled header's warnings are not shown, so name one of the project's own only if
# another target compiles it plainly.
function(tercet_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <cmath> <functional> <memory> <mutex> <optional> <span> <string>
    <vector> ${ARGN})
endfunction()

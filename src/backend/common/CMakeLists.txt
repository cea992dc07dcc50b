# Linked into each GPU module, which gets no symbol from the library.
add_library(tercet_gpu_common STATIC
  disk_cache.cpp
  expression_plan.cpp
  expression_source.cpp
  rearrange.cpp)
target_link_libraries(tercet_gpu_common PUBLIC tercet_headers fmt::fmt)
tercet_embed(tercet_gpu_common tercet::impl kExpressionSource ../portable/expression.h)

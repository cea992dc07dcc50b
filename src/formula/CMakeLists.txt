add_library(tercet_formula OBJECT
  complex.cpp
  lower.cpp
  real.cpp
  value.cpp)
target_link_libraries(tercet_formula PUBLIC tercet_headers)

# A formula runs once for each new expression, so small code serves better than fast code.
target_compile_options(tercet_formula PRIVATE -O1)

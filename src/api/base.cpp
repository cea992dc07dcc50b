#include "tercet/c/base.h"

#include "api/boundary.hpp"

using namespace tercet::impl;

#define TERCET_TEXT(token) #token
#define TERCET_JOIN_VERSION(major, minor, patch) \
  TERCET_TEXT(major) "." TERCET_TEXT(minor) "." TERCET_TEXT(patch)

const char* tercet_version() {
  return TERCET_JOIN_VERSION(TERCET_VERSION_MAJOR, TERCET_VERSION_MINOR, TERCET_VERSION_PATCH);
}

tercet_status tercet_dtype_name(tercet_dtype dtype, const char** name) {
  return guard("dtype_name", [&] { required("name", name) = about(dtype_of(dtype)).name; });
}

tercet_status tercet_dtype_size(tercet_dtype dtype, size_t* size) {
  return guard("dtype_size", [&] { required("size", size) = size_of(dtype_of(dtype)); });
}

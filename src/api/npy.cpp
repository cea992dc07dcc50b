#include "tercet/c/npy.h"

#include "api/boundary.hpp"
#include "io/npy.hpp"

using namespace tercet::impl;

struct tercet_named_arrays : Counted<FileContents> {
  using Counted::Counted;
};

namespace {

constexpr tercet_load_options kLoadDefaults{.struct_size = sizeof kLoadDefaults, .device = nullptr};

constexpr tercet_save_options kSaveDefaults{
    .struct_size = sizeof kSaveDefaults, .compress = 0, .reserved = 0};

}  // namespace

tercet_status tercet_load_options_init(tercet_load_options* options, size_t size) {
  return init_options("load_options_init", options, size, kLoadDefaults);
}

tercet_status tercet_load(const char* path, const tercet_load_options* options,
                          tercet_array** result) {
  return return_array("load", result, [&] {
    return load(&required("path", path), device_of(options_of(options, kLoadDefaults).device));
  });
}

tercet_status tercet_load_all(const char* path, const tercet_load_options* options,
                              tercet_named_arrays** result) {
  return guard("load", [&] {
    tercet_named_arrays*& output = required("the output pointer", result);
    Device& device = device_of(options_of(options, kLoadDefaults).device);
    output = new tercet_named_arrays(load_all(&required("path", path), device));
  });
}

tercet_status tercet_named_arrays_get_info(const tercet_named_arrays* arrays,
                                           tercet_named_arrays_info* info) {
  return guard("named_arrays", [&] {
    const FileContents& contents = required("arrays", arrays).value;
    write_info(info, {.struct_size = 0,
                      .count = std::ssize(contents.arrays),
                      .format = contents.is_archive ? TERCET_FILE_NPZ : TERCET_FILE_NPY,
                      .reserved = 0});
  });
}

tercet_status tercet_named_arrays_at(const tercet_named_arrays* arrays, int64_t position,
                                     const char** name, tercet_array** array) {
  return guard("named_arrays", [&] {
    const char*& name_output = required("the first output pointer", name);
    tercet_array*& array_output = required("the second output pointer", array);
    const std::vector<NamedArray>& all = required("arrays", arrays).value.arrays;
    if (position < 0 || position >= std::ssize(all)) {
      fail(Fault::index, "position {} is out of range for {} arrays", position, all.size());
    }
    array_output = new tercet_array(all[position].array);
    name_output = all[position].name.c_str();
  });
}

void tercet_named_arrays_retain(tercet_named_arrays* arrays) { retain(arrays); }
void tercet_named_arrays_release(tercet_named_arrays* arrays) { release(arrays); }

tercet_status tercet_save_options_init(tercet_save_options* options, size_t size) {
  return init_options("save_options_init", options, size, kSaveDefaults);
}

tercet_status tercet_save(const char* path, const tercet_array* x,
                          const tercet_save_options* options) {
  return guard("save", [&] {
    if (options_of(options, kSaveDefaults).compress != 0) {
      fail(Fault::value, "a .npy file cannot be compressed; name the array to save it as .npz");
    }
    save(&required("path", path), array_of("x", x));
  });
}

tercet_status tercet_save_all(const char* path, const char* const* names,
                              const tercet_array* const* arrays, int64_t count,
                              const tercet_save_options* options) {
  return guard("save", [&] {
    const bool compress = options_of(options, kSaveDefaults).compress != 0;
    std::vector<NamedArray> named;
    for (Array& array : arrays_of("arrays", arrays, count)) {
      named.push_back({string_at("names", names, named.size()), std::move(array)});
    }
    save_all(&required("path", path), named, compress);
  });
}

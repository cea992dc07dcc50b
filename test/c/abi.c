/* Uses the C ABI from strict C99: first properly, then in each way that C allows to go wrong. */
#include <string.h>

#include "check.h"

/* A field that is added later must change its struct's size, so no struct may have padding. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include "tercet/c/tercet.h"
#pragma GCC diagnostic pop

#define CHECK_OK(call) CHECK((call) == TERCET_OK)
#define CHECK_FAILS(status, text, call) \
  CHECK((call) == TERCET_ERROR_##status && strstr(tercet_last_error(), text) != NULL)

static const int64_t kShape[] = {1, 1, 2, 4};
static const float kPixels[] = {1, 2, 8, 4, 5, 6, 7, 3};
static const tercet_size2 kTwo = {2, 2};

static tercet_array* make_image(void) {
  const tercet_device* cpu = NULL;
  tercet_array* image = NULL;
  CHECK_OK(tercet_device_find("cpu", &cpu));
  CHECK_OK(tercet_asarray(kPixels, sizeof kPixels, kShape, 4, TERCET_FLOAT32, cpu, &image));
  return image;
}

static void pools_with_options(const tercet_array* image) {
  tercet_max_pool_options options;
  tercet_array* values = NULL;
  tercet_array* indices = NULL;
  float maxima[3] = {0};
  int32_t places[3] = {0};
  CHECK_OK(tercet_max_pool_options_init(&options, sizeof options));
  options.stride.width = 1;
  options.index_dtype = TERCET_INT32;
  CHECK_OK(tercet_max_pool2d_with_argmax(image, kTwo, &options, &values, &indices));
  CHECK_OK(tercet_to_host(values, maxima, sizeof maxima));
  CHECK_OK(tercet_to_host(indices, places, sizeof places));
  CHECK(maxima[0] == 6 && maxima[1] == 8 && maxima[2] == 8);
  CHECK(places[0] == 5 && places[1] == 2 && places[2] == 2);
  tercet_array_release(values);
  tercet_array_release(indices);
}

static void unwraps_with_defaults(const tercet_array* image) {
  tercet_array* patches = NULL;
  tercet_array_info info = {.struct_size = sizeof info};
  CHECK_OK(tercet_unwrap(image, kTwo, NULL, &patches));
  CHECK_OK(tercet_array_get_info(patches, &info));
  CHECK(info.ndim == 4 && info.shape[2] == 3 && info.shape[3] == 4 && info.strides[2] == 4);
  CHECK(info.size == 12 && info.dtype == TERCET_FLOAT32);
  tercet_array_release(patches);
}

static void counts_references(void) {
  tercet_array* image = make_image();
  tercet_array_info info = {.struct_size = sizeof info};
  tercet_memory_usage held = {.struct_size = sizeof held};
  tercet_memory_usage now = {.struct_size = sizeof now};
  CHECK_OK(tercet_array_get_info(image, &info));
  CHECK_OK(tercet_memory_info(info.device, &held));
  tercet_array_retain(image);
  tercet_array_release(image);
  CHECK_OK(tercet_memory_info(info.device, &now));
  CHECK(now.in_use == held.in_use);
  tercet_array_release(image);
  CHECK_OK(tercet_memory_info(info.device, &now));
  CHECK(now.in_use < held.in_use);
}

static void keeps_a_field_after_its_features(const tercet_array* image) {
  tercet_array* plane = NULL;
  tercet_features* features = NULL;
  tercet_array* descriptors = NULL;
  tercet_array_info info = {.struct_size = sizeof info};
  CHECK_OK(tercet_reshape(image, kShape + 2, 2, &plane));
  CHECK_OK(tercet_sift(plane, NULL, &features));
  CHECK_FAILS(VALUE, "features: 5 is not a field", tercet_features_get(features, 5, &descriptors));
  CHECK_OK(tercet_features_get(features, TERCET_FEATURES_DESCRIPTORS, &descriptors));
  tercet_features_release(features);
  CHECK_OK(tercet_array_get_info(descriptors, &info));
  CHECK(info.ndim == 2 && info.shape[0] == 0 && info.shape[1] == 128);
  tercet_array_release(descriptors);
  tercet_array_release(plane);
}

static void refuses_null(const tercet_array* image) {
  tercet_array* out = NULL;
  tercet_array* other = NULL;
  const tercet_device* device = NULL;
  CHECK_FAILS(VALUE, "unwrap: x is null", tercet_unwrap(NULL, kTwo, NULL, &out));
  CHECK_FAILS(VALUE, "unfold: the output pointer is null", tercet_unfold(image, kTwo, NULL, NULL));
  CHECK_FAILS(VALUE, "the second output pointer is null",
              tercet_max_pool2d_with_argmax(image, kTwo, NULL, &out, NULL));
  CHECK_FAILS(VALUE, "rois is null", tercet_roi_pool(image, NULL, kTwo, NULL, &out, &other));
  CHECK_FAILS(VALUE, "grid is null", tercet_grid_sample(image, NULL, NULL, &out));
  CHECK_FAILS(VALUE, "grad is null",
              tercet_grid_sample_backward(NULL, image, image, NULL, &out, &other));
  CHECK_FAILS(VALUE, "size is null", tercet_affine_grid(image, NULL, 2, NULL, &out));
  CHECK_FAILS(VALUE, "x is null", tercet_gaussian_blur(NULL, 1, NULL, &out));
  CHECK_FAILS(VALUE, "the output pointer is null", tercet_sift(image, NULL, NULL));
  CHECK_FAILS(VALUE, "features is null", tercet_features_get(NULL, TERCET_FEATURES_XY, &out));
  CHECK_FAILS(VALUE, "shape is null", tercet_zeros(NULL, 2, TERCET_UINT8, NULL, &out));
  CHECK_FAILS(VALUE, "data is null", tercet_asarray(NULL, 8, kShape, 4, TERCET_UINT8, NULL, &out));
  CHECK_FAILS(VALUE, "data is null", tercet_to_host(image, NULL, sizeof kPixels));
  CHECK_FAILS(VALUE, "destination is null", tercet_copy_into(NULL, image));
  CHECK_FAILS(VALUE, "destination is null", tercet_copy_into(&out, image));
  CHECK_FAILS(VALUE, "the output pointer is null", tercet_array_get_info(image, NULL));
  CHECK_FAILS(VALUE, "options is null",
              tercet_sift_options_init(NULL, sizeof(tercet_sift_options)));
  CHECK_FAILS(VALUE, "id is null", tercet_device_find(NULL, &device));
  CHECK_FAILS(VALUE, "count is null", tercet_backend_count(NULL));
  CHECK_FAILS(VALUE, "stream is null", tercet_set_current_stream(NULL));
  CHECK_FAILS(VALUE, "stream is null", tercet_stream_synchronize(NULL));
  CHECK(out == NULL && other == NULL && device == NULL);

  tercet_array_retain(NULL);
  tercet_array_release(NULL);
  tercet_stream_retain(NULL);
  tercet_stream_release(NULL);
  tercet_features_retain(NULL);
  tercet_features_release(NULL);
}

static void refuses_unknown_numbers(const tercet_array* image) {
  tercet_array* out = NULL;
  const char* name = NULL;
  const tercet_device* device = NULL;
  tercet_backend_info backend = {.struct_size = sizeof backend};
  tercet_grid_sample_options options;
  CHECK_FAILS(TYPE, "astype: 15 is not a dtype", tercet_astype(image, 15, &out));
  CHECK_FAILS(TYPE, "-1 is not a dtype", tercet_dtype_name(-1, &name));
  CHECK_FAILS(VALUE, "from 0 to 8 dimensions, not -1", tercet_reshape(image, kShape, -1, &out));
  CHECK_FAILS(INDEX, "position 3 is out of range", tercet_backend_get_info(3, &backend));
  CHECK_FAILS(INDEX, "position -1 is out of range", tercet_device_at(-1, &device));

  CHECK_OK(tercet_grid_sample_options_init(&options, sizeof options));
  options.reserved = 1;
  CHECK_FAILS(VALUE, "options.reserved must be 0, not 1",
              tercet_grid_sample(image, image, &options, &out));
  options.reserved = 0;
  options.padding_mode = 3;
  CHECK_FAILS(VALUE, "padding_mode must be zeros, border or reflection, not 3",
              tercet_grid_sample(image, image, &options, &out));
  options.padding_mode = TERCET_PADDING_BORDER;
  options.mode = -1;
  CHECK_FAILS(VALUE, "mode must be bilinear, nearest or bicubic, not -1",
              tercet_grid_sample(image, image, &options, &out));
  CHECK(out == NULL && name == NULL && device == NULL);
}

static void refuses_wrong_struct_sizes(const tercet_array* image) {
  tercet_array* out = NULL;
  tercet_window_options options = {.struct_size = 0};
  tercet_array_info info = {.struct_size = 0};
  CHECK_FAILS(VALUE, "unwrap: struct_size is 0", tercet_unwrap(image, kTwo, &options, &out));
  CHECK_FAILS(VALUE, "struct_size is 8", tercet_window_options_init(&options, 8));
  CHECK(options.struct_size == 0);

  CHECK_OK(tercet_window_options_init(&options, sizeof options));
  options.struct_size += 8;
  CHECK_FAILS(VALUE, "may need a newer Tercet", tercet_unwrap(image, kTwo, &options, &out));
  CHECK_FAILS(VALUE, "struct_size is 0", tercet_array_get_info(image, &info));
  CHECK(out == NULL && info.shape == NULL);
}

static void count_deletion(void* count) { ++*(int*)count; }

static void owns_foreign_memory_whatever_happens(void) {
  float value = 1;
  int deletions = 0;
  tercet_array* array = NULL;
  tercet_pointer_options options;
  CHECK_OK(tercet_pointer_options_init(&options, sizeof options));
  options.deleter = count_deletion;
  options.context = &deletions;
  CHECK_FAILS(VALUE, "is null",
              tercet_from_pointer(&value, NULL, 0, TERCET_FLOAT32, &options, NULL));
  CHECK(deletions == 1);

  struct DLManagedTensorVersioned* tensor = NULL;
  CHECK_OK(tercet_from_pointer(&value, NULL, 0, TERCET_FLOAT32, &options, &array));
  CHECK_OK(tercet_to_dlpack(&array, NULL, &tensor));
  tercet_array_release(array);
  CHECK(deletions == 1);
  CHECK_FAILS(VALUE, "is null", tercet_from_dlpack(tensor, NULL));
  CHECK(deletions == 2);

  options.struct_size = 0;
  CHECK_FAILS(VALUE, "struct_size is 0",
              tercet_from_pointer(&value, NULL, 0, TERCET_FLOAT32, &options, &array));
  CHECK(deletions == 2);

  tercet_allocator allocator;
  CHECK_OK(tercet_allocator_init(&allocator, sizeof allocator));
  CHECK_FAILS(VALUE, "needs both", tercet_set_allocator(NULL, &allocator));

  const tercet_device* device = NULL;
  int32_t type = 0, id = -1;
  CHECK_OK(tercet_device_from_dlpack(3, 0, &device));
  CHECK_OK(tercet_device_to_dlpack(device, &type, &id));
  CHECK(type == 1 && id == 0);
}

static void computes_with_scalars_and_subscripts(void) {
  const tercet_scalar one = {.dtype = TERCET_INT64, .integer = 1};
  const tercet_scalar five = {.dtype = TERCET_INT64, .integer = 5};
  const tercet_subscript odd = {
      .kind = TERCET_SUBSCRIPT_SLICE, .start = TERCET_NONE, .stop = TERCET_NONE, .step = 2};
  const tercet_subscript unknown = {.kind = 5};
  tercet_array *x = NULL, *factor = NULL, *product = NULL, *total = NULL, *out = NULL;
  int64_t value = 0;
  CHECK_OK(tercet_arange(one, five, one, TERCET_INT16, NULL, &x));
  CHECK_OK(tercet_wrap_scalar(five, &factor));
  CHECK_OK(tercet_multiply(factor, x, &product));
  CHECK_OK(tercet_set_item(&product, &odd, 1, factor));
  CHECK_OK(tercet_sum(product, NULL, &total));
  CHECK_OK(tercet_to_host(total, &value, sizeof value));
  CHECK(value == 5 + 10 + 5 + 20);

  CHECK_FAILS(VALUE, "5 is not a kind of subscript", tercet_get_item(x, &unknown, 1, &out));
  CHECK_FAILS(VALUE, "subscripts is null", tercet_get_item(x, NULL, 1, &out));
  CHECK_FAILS(VALUE, "the number of arrays is -1", tercet_eval(NULL, -1));
  CHECK_FAILS(VALUE, "count is 3, but the axis has extent 4", tercet_unstack(x, 0, 3, &out));
  CHECK_FAILS(TYPE, "scalar.dtype must be",
              tercet_wrap_scalar((tercet_scalar){.dtype = TERCET_INT8}, &out));
  CHECK(out == NULL);
  tercet_array_release(x);
  tercet_array_release(factor);
  tercet_array_release(product);
  tercet_array_release(total);
}

int main(void) {
  CHECK(strcmp(tercet_last_error(), "") == 0);
  tercet_array* image = make_image();
  pools_with_options(image);
  unwraps_with_defaults(image);
  counts_references();
  keeps_a_field_after_its_features(image);
  computes_with_scalars_and_subscripts();
  refuses_null(image);
  refuses_unknown_numbers(image);
  refuses_wrong_struct_sizes(image);
  owns_foreign_memory_whatever_happens();
  tercet_array_release(image);
  return failures == 0 ? 0 : 1;
}

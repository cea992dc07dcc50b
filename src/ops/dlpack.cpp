#include "ops/dlpack.hpp"

#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "core/fail.hpp"
#include "core/registry.hpp"
#include "ops/copy.hpp"
#include "ops/handover.hpp"

namespace tercet::impl {
namespace {

dlpack::TypeCode type_code_of(DType dtype) {
  switch (about(dtype).kind) {
    case kSigned: return dlpack::kInt;
    case kUnsigned: return dlpack::kUint;
    case kReal: return dtype == DType::bfloat16 ? dlpack::kBfloat : dlpack::kFloat;
    case kComplex: return dlpack::kComplex;
    default: return dlpack::kBool;
  }
}

dlpack::ElementType element_type_of(DType dtype) {
  return {type_code_of(dtype), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_of_element(dlpack::ElementType element) {
  for (std::size_t number = 0; number < kDTypes.size(); ++number) {
    const auto dtype = static_cast<DType>(number);
    if (element_type_of(dtype) == element) return dtype;
  }
  fail(Fault::type, "no dtype has DLPack's code {} with {} bits and {} lanes", element.code,
       element.bits, element.lanes);
}

bool is_read_only(const Array& x, const DlpackRequest& request) {
  return request.wants_read_only || (x.is_read_only() && !request.wants_copy);
}

// A managed tensor, together with what it points to.
template <class Managed>
class Export {
 public:
  static Managed* make(const Array& x, const DlpackRequest& request) {
    return &(new Export(x, request))->managed_;
  }

 private:
  Export(const Array& x, const DlpackRequest& request)
      : handover_(request.wants_copy ? duplicate(x) : x, request.stream,
                  is_read_only(x, request) ? Use::read : Use::write) {
    const Array& array = handover_.array();
    if (request.exposes()) expose(array);
    managed_.context = this;
    managed_.deleter = [](Managed* self) { delete static_cast<Export*>(self->context); };
    managed_.tensor = {.data = handover_.handle().memory,
                       .place = place_of(array.device()),
                       .rank = array.rank(),
                       .element = element_type_of(array.dtype()),
                       .shape = array.shape().begin(),
                       .strides = array.layout().strides.begin(),
                       .byte_offset = handover_.handle().byte_offset};
  }

  Handover handover_;
  Managed managed_{};
};

bool can_use(Device& device, void* memory) {
  device.check_usable();
  try {
    device.driver().inspect(memory);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Libraries number OpenCL devices differently, so the buffer's context decides, and the id only
// among the devices that share it.
Device& opencl_device_for(const dlpack::Tensor& tensor) {
  Device* found = nullptr;
  for (Device* device : opencl_devices()) {
    const bool is_wanted = found == nullptr || device->index() == tensor.place.id;
    if (is_wanted && can_use(*device, tensor.data)) found = device;
  }
  return found != nullptr ? *found : device_at(tensor.place);
}

Array adopt_tensor(const dlpack::Tensor& tensor, Exposure exposure, std::shared_ptr<void> owner) {
  if (tensor.rank < 0 || tensor.rank > kMaxRank) {
    fail(Fault::value, "a tensor must have from 0 to {} dimensions, not {}", kMaxRank, tensor.rank);
  }
  if (tensor.rank > 0 && tensor.shape == nullptr) fail(Fault::value, "the tensor's shape is null");
  const auto dims = [&](const std::int64_t* values) {
    return Dims(std::span(values, tensor.rank));
  };
  const bool has_buffer = tensor.place.type == dlpack::kOpencl && tensor.data != nullptr;
  Device& device = has_buffer ? opencl_device_for(tensor) : device_at(tensor.place);
  return adopt(
      {.handle = {tensor.data, tensor.byte_offset},
       .shape = dims(tensor.shape),
       .strides = tensor.strides != nullptr ? std::optional(dims(tensor.strides)) : std::nullopt,
       .dtype = dtype_of_element(tensor.element),
       .exposure = exposure,
       .owner = std::move(owner)},
      device);
}

Exposure exposure_of(std::uint64_t flags) {
  if ((flags & dlpack::kReadOnly) != 0) return Exposure::read_only;
  return (flags & dlpack::kIsCopied) != 0 ? Exposure::none : Exposure::writable;
}

template <class Managed>
std::shared_ptr<void> owner_of(Managed& managed) {
  if (managed.deleter == nullptr) return nullptr;
  return std::shared_ptr<Managed>(&managed, managed.deleter);
}

}  // namespace

dlpack::Versioned* to_dlpack(const Array& x, const DlpackRequest& request) {
  dlpack::Versioned* managed = Export<dlpack::Versioned>::make(x, request);
  managed->major_version = dlpack::kMajorVersion;
  managed->flags = (is_read_only(x, request) ? dlpack::kReadOnly : 0) |
                   (request.wants_copy ? dlpack::kIsCopied : 0);
  return managed;
}

dlpack::Legacy* to_dlpack_legacy(const Array& x, const DlpackRequest& request) {
  if (is_read_only(x, request)) {
    fail(Fault::value, "a legacy tensor cannot be read-only; take a versioned one, or a copy");
  }
  return Export<dlpack::Legacy>::make(x, request);
}

Array from_dlpack(dlpack::Versioned& managed) {
  std::shared_ptr<void> owner = owner_of(managed);
  if (managed.major_version != dlpack::kMajorVersion) {
    fail(Fault::value, "the tensor is of DLPack {}.{}, but Tercet knows only major version {}",
         managed.major_version, managed.minor_version, dlpack::kMajorVersion);
  }
  return adopt_tensor(managed.tensor, exposure_of(managed.flags), std::move(owner));
}

// It cannot say that it must not be written to, and JAX's must not.
Array from_dlpack(dlpack::Legacy& managed) {
  return adopt_tensor(managed.tensor, Exposure::read_only, owner_of(managed));
}

dlpack::Place place_of(const Device& device) {
  if (device.is_host()) return {dlpack::kCpu, 0};
  const bool is_cuda = std::string_view(device.backend()) == "cuda";
  return {is_cuda ? dlpack::kCuda : dlpack::kOpencl, device.index()};
}

Device& device_at(dlpack::Place place) {
  if (place.id < 0) fail(Fault::value, "a DLPack device id must not be {}", place.id);
  switch (place.type) {
    case dlpack::kCpu:
    case dlpack::kCudaPinned: return host_device();
    case dlpack::kCuda:
    case dlpack::kCudaManaged: return find_device(fmt::format("cuda:{}", place.id));
    case dlpack::kOpencl: return find_device(fmt::format("opencl:{}", place.id));
    default: fail(Fault::value, "no backend has DLPack's device type {}", place.type);
  }
}

}  // namespace tercet::impl

// SIFT's stages, as SiftKernels describes them, and the lists that they pass on.
#if defined(TERCET_CPU_SIFT_STAGES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SIFT_STAGES_INL
#undef TERCET_CPU_SIFT_STAGES_INL
#else
#define TERCET_CPU_SIFT_STAGES_INL
#endif

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/sift.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Record>
class List {
 public:
  explicit List(const ListView& view)
      : records_(view.records.data<Record>()),
        count_(view.count.data<std::uint32_t>()),
        capacity_(view.capacity()) {}

  void append(const Record& record) const {
    const std::uint32_t slot = std::atomic_ref(*count_).fetch_add(1, std::memory_order_relaxed);
    if (slot < capacity_) records_[slot] = record;
  }

  std::span<const Record> stored() const { return {records_, std::min(*count_, capacity_)}; }

 private:
  Record* records_;
  std::uint32_t* count_;
  std::uint32_t capacity_;
};

void prepare_gray(const View& image, const View& gray, const SiftInput& input);
void find_sites(const PyramidView& pyramid, const ListView& sites);
void refine_sites(const PyramidView& pyramid, const ListView& sites, const View& claims,
                  const ListView& keypoints);
void orient_keypoints(const PyramidView& pyramid, const ListView& keypoints,
                      const ListView& oriented);
void describe_keypoints(const PyramidView& pyramid, const View& keypoints, SiftStyle style,
                        const View& descriptors);

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

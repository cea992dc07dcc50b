// SIFT's stages, and the lists that they pass on.
#pragma once

#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/sift.hpp"

namespace tercet::impl::cuda {

struct Sift final : SiftKernels {
  // In detect.cu.
  void prepare(Launch& launch, const View& image, const View& gray,
               const SiftInput& input) const override;
  void find_extrema(Launch& launch, const PyramidView& pyramid,
                    const ListView& sites) const override;
  void refine(Launch& launch, const PyramidView& pyramid, const ListView& sites, const View& claims,
              const ListView& keypoints) const override;

  // In describe.cu.
  void orient(Launch& launch, const PyramidView& pyramid, const ListView& keypoints,
              const ListView& oriented) const override;
  void sort(Launch& launch, const View& keypoints) const override;
  void describe(Launch& launch, const PyramidView& pyramid, const View& keypoints, SiftStyle style,
                const View& descriptors) const override;
  void locate(Launch& launch, const View& keypoints, int upscale,
              const GeometryViews& geometry) const override;
};

template <class Record>
struct List {
  explicit List(const ListView& view)
      : records(view.records.data<Record>()),
        count(view.count.data<unsigned>()),
        capacity(view.capacity()) {}

  __device__ void append(const Record& record) const {
    const unsigned slot = atomicAdd(count, 1);
    if (slot < capacity) records[slot] = record;
  }

  __device__ int stored() const { return min(*count, capacity); }

  Record* records;
  unsigned* count;
  unsigned capacity;
};

}  // namespace tercet::impl::cuda

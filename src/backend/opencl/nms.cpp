#include <algorithm>

#include "backend/common/nms.hpp"
#include "backend/common/roi.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kNmsSource;

namespace {

struct Nms final : NmsKernels {
  void nms(Launch& launch, const NmsViews& views, double threshold) const override {
    const Program program{kNmsSource, define_element(views.boxes.dtype)};
    const int group = group_size(launch, program);
    for_each_nms_round(
        launch, views, [&](NmsRound round, const View& is_dropped, const View& overlaps) {
          const auto step = [&](const char* kernel, std::int64_t groups) {
            visit_real_for(views.boxes.dtype, [&]<class Real>() {
              run(launch, program, kernel, Groups{groups}, views.boxes,
                  views.classes.value_or(views.order), views.order, views.kept, views.kept_count,
                  is_dropped, overlaps, round, static_cast<Real>(threshold));
            });
          };
          step("compare", std::min(most_nms_tasks(round, group), kEnoughGroups));
          step("settle", 1);
        });
  }
};

}  // namespace

const NmsKernels& nms_kernels() { return instance<Nms>(); }

}  // namespace tercet::impl::opencl

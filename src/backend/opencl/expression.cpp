#include "backend/common/expression.hpp"

#include <vector>

#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {
namespace {

struct Expressions final : ExpressionKernels {
  void evaluate(Launch& launch, const Evaluation& work) const override {
    const ExpressionPlan plan = plan_expression(work, false);
    std::vector<Argument> arguments;
    for (const std::span<const View> views : {work.inputs, work.outputs}) {
      for (const View& view : views) {
        arguments.push_back({sizeof(cl_mem), static_cast<const void*>(&view.memory)});
      }
    }
    arguments.push_back({std::span(plan.arguments).size_bytes(), plan.arguments.data()});
    const CommandQueue& queue = queue_of(launch);
    const Generated program{.key = plan.variant.key() + work.code.key,
                            .write = [&] { return expression_source(work.code, plan.variant); }};
    queue.context().enqueue(queue.handle(), program, "evaluate", plan.threads, arguments);
  }

  void fill(Launch& launch, const View& target, ElementBytes value) const override {
    queue_of(launch).fill(target, value);
  }
};

}  // namespace

const ExpressionKernels& expression_kernels() { return instance<Expressions>(); }

}  // namespace tercet::impl::opencl

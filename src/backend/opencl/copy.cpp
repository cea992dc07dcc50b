#include "backend/copy.hpp"
#include "backend/common/copy.hpp"
#include "backend/common/encoding.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/rearrange.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kCopySource;
extern const char* const kConvertSource;

namespace {

constexpr int kWordsPerItem = 4;

Program copy_program(DType dtype) {
  return {kCopySource, define_word("Word", dtype) + define("WORDS_PER_ITEM", kWordsPerItem), 128};
}

struct Copy final : CopyKernels {
  void copy(Launch& launch, const View& source, const View& target) const override {
    if (is_one_run(source, target)) return queue_of(launch).copy_bytes(source, target);
    View from = source, to = target;
    widen_elements(from, to);
    const CopyPlan plan = plan_copy(from, to);
    run(launch, copy_program(from.dtype), "copy_strided",
        Items{divide_up(plan.count, kWordsPerItem)}, from, to, plan);
  }

  void transpose(Launch& launch, const View& source, const View& target) const override {
    rearrange(launch, source, target, plan_transposition(source, target, rearrange_group(launch)));
  }

  void convert(Launch& launch, const View& source, const View& target) const override {
    const Program program{kConvertSource, define_word("From", source.dtype) +
                                              define_word("To", target.dtype) +
                                              define("WORDS_PER_ITEM", 2 * kWordsPerItem)};
    run(launch, program, "convert_words", Items{divide_up(source.size(), 2 * kWordsPerItem)},
        source, target, source.size(), encoding_of(source.dtype), encoding_of(target.dtype));
  }
};

}  // namespace

const CopyKernels& copy_kernels() { return instance<Copy>(); }

}  // namespace tercet::impl::opencl

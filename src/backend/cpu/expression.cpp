// An interpreter. It takes a block of elements through all the instructions, each a vector loop,
// so that values in between stay in the first-level cache. Dense inputs are read, and outputs
// written, where they lie. Between the instructions it asks for their next blocks, a few cache
// lines at a time, so that memory is busy while it computes.
#define HWY_TARGET_INCLUDE "backend/cpu/expression.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "backend/cpu/convert-inl.hpp"
#include "backend/cpu/feed-inl.hpp"
#include "backend/cpu/instruction-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/expression.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kBlock = 256;
static_assert(kBlock <= kLongestConversion && kBlock % kRunStep == 0);

// The elements from a block to the one that is asked for meanwhile.
constexpr int kAhead = 2 * kBlock;

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

void fill_run(DType dtype, const void* value, void* to, std::int64_t count) {
  visit_word(dtype, [&]<class Word>() {
    Word word;
    std::memcpy(&word, value, sizeof word);
    std::fill_n(static_cast<Word*>(to), count, word);
  });
}

// An instruction, with what can be looked up before the first block.
struct Task {
  const Instruction* instruction = nullptr;
  std::array<int, 3> operands{};      // The first stands in for those that it lacks.
  const void* fixed_value = nullptr;  // If it is the same in every block.
  const View* output = nullptr;       // The first of which it is the result.
  Loop loop = nullptr;
  Route route;
  int slot = 0;

  bool is_fed() const { return instruction->opcode == Opcode::input && fixed_value == nullptr; }
  bool keeps_its_slot() const { return fixed_value != nullptr || is_fed(); }
};

// A cache line of a dense array's first block. Each block has its like.
struct Line {
  const std::byte* address;
  std::int64_t width;  // Of an element.
};

class Schedule {
 public:
  explicit Schedule(const Evaluation& work) : work_(work) {
    tasks_.reserve(work.code.instructions.size());
    for (const Instruction& instruction : work.code.instructions) {
      tasks_.push_back(task_for(instruction));
      widest_ = std::max(widest_, size_of(instruction.dtype));
    }
    for (auto output = std::ssize(work.outputs) - 1; output >= 0; --output) {
      tasks_[work.code.results[output]].output = &work.outputs[output];
    }
    assign_slots();
    for (const View& view : work.inputs) {
      if (feeds_.emplace_back(view, kBlock).is_dense()) note_stream(view);
    }
    for (const View& view : work.outputs) note_stream(view);
  }

  void run(std::int64_t begin, std::int64_t end) const {
    const std::int64_t size = work_.shape.product();
    const std::int64_t longest = round_up(std::min<std::int64_t>(size, kBlock), kRunStep);
    const std::int64_t slot_lines = divide_up(longest * widest_, sizeof(CacheLine));
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear the memory.
    const auto slots = std::make_unique_for_overwrite<CacheLine[]>(slot_count_ * slot_lines);
    std::vector<const void*> values(tasks_.size());
    for (std::size_t at = 0; at < tasks_.size(); ++at) {
      const Task& task = tasks_[at];
      if (task.fixed_value == nullptr) continue;
      fill_run(task.instruction->dtype, task.fixed_value, &slots[task.slot * slot_lines], longest);
      values[at] = &slots[task.slot * slot_lines];
    }
    std::vector<Feed> feeds = feeds_;
    const auto loops = std::ranges::count(tasks_, false, &Task::keeps_its_slot);
    const std::int64_t share = divide_up(std::ssize(lines_), std::max<std::int64_t>(loops, 1));
    for (std::int64_t first = begin; first < end; first += kBlock) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kBlock, end - first));
      const auto padded = static_cast<int>(round_up(count, kRunStep));
      auto line = first + kAhead + kBlock <= end ? lines_.begin() : lines_.end();
      for (std::size_t at = 0; at < tasks_.size(); ++at) {
        const Task& task = tasks_[at];
        void* slot = &slots[task.slot * slot_lines];
        if (task.is_fed()) {
          values[at] = feeds[task.instruction->immediate].read(first, count, padded, slot);
        } else if (task.fixed_value == nullptr) {
          for (const auto last = line + std::min(share, lines_.end() - line); line != last;
               ++line) {
            __builtin_prefetch(line->address + (first + kAhead) * line->width);
          }
          values[at] = perform(task, values, first, count, slot);
        }
      }
      store_rest(values, first, count);
    }
  }

  // Roughly in bytes moved, for each element.
  std::int64_t cost() const { return std::ssize(tasks_) * 2; }

 private:
  static std::byte* element(const View& view, std::int64_t position) {
    return view.data<std::byte>() + position * size_of(view.dtype);
  }

  void note_stream(const View& view) {
    if (view.size() <= 4 * kBlock) return;
    const std::int64_t width = size_of(view.dtype);
    for (std::int64_t byte = 0; byte < kBlock * width; byte += sizeof(CacheLine)) {
      lines_.push_back({view.data<std::byte>() + byte, width});
    }
  }

  Task task_for(const Instruction& instruction) const {
    Task task;
    task.instruction = &instruction;
    switch (instruction.opcode) {
      case Opcode::position: break;
      case Opcode::literal: task.fixed_value = &instruction.immediate; break;
      case Opcode::constant: task.fixed_value = &work_.constants[instruction.immediate]; break;
      case Opcode::input: {
        const View& view = work_.inputs[instruction.immediate];
        if (std::ranges::count(view.strides, 0) == view.strides.rank()) {
          task.fixed_value = view.data<void>();
        }
        break;
      }
      default: {
        task.operands = instruction.operands;
        std::ranges::replace(task.operands, kNoOperand, instruction.operands[0]);
        const DType from = work_.code.instructions[task.operands[0]].dtype;
        if (instruction.opcode == Opcode::convert) {
          task.route = route_between(from, instruction.dtype);
        } else {
          task.loop = loop_for(instruction.opcode, from);
        }
      }
    }
    return task;
  }

  // A slot is free again after the last use of its value.
  void assign_slots() {
    std::vector<int> last_use(tasks_.size());
    for (int at = 0; at < std::ssize(tasks_); ++at) {
      for (const int operand : tasks_[at].instruction->operands) {
        if (operand != kNoOperand) last_use[operand] = at;
      }
    }
    std::vector<int> free_slots;
    for (int at = 0; at < std::ssize(tasks_); ++at) {
      Task& task = tasks_[at];
      if (free_slots.empty() || task.keeps_its_slot()) free_slots.push_back(slot_count_++);
      task.slot = free_slots.back();
      free_slots.pop_back();
      if (task.is_fed()) ++slot_count_;
      for (const int operand : task.instruction->operands) {
        if (operand == kNoOperand || last_use[operand] != at) continue;
        const Task& used = tasks_[operand];
        if (!used.keeps_its_slot() && used.output == nullptr) free_slots.push_back(used.slot);
        last_use[operand] = kNoOperand;
      }
    }
  }

  // Returns where the values are. A block that needs padding stays in slots.
  static const void* perform(const Task& task, const std::vector<const void*>& values,
                             std::int64_t first, int count, void* slot) {
    const auto padded = static_cast<int>(round_up(count, kRunStep));
    void* to = task.output != nullptr && padded == count ? element(*task.output, first) : slot;
    const auto [a, b, c] = task.operands;
    if (task.loop != nullptr) {
      task.loop(values[a], values[b], values[c], to, padded);
    } else if (task.instruction->opcode == Opcode::convert) {
      task.route(values[a], to, padded);
    } else {
      std::iota(static_cast<std::int64_t*>(to), static_cast<std::int64_t*>(to) + padded, first);
    }
    return to;
  }

  void store_rest(const std::vector<const void*>& values, std::int64_t first, int count) const {
    for (std::size_t output = 0; output < work_.outputs.size(); ++output) {
      const View& view = work_.outputs[output];
      const void* from = values[work_.code.results[output]];
      if (from != element(view, first)) {
        std::memcpy(element(view, first), from, count * size_of(view.dtype));
      }
    }
  }

  const Evaluation& work_;
  std::vector<Task> tasks_;
  std::vector<Feed> feeds_;
  std::vector<Line> lines_;
  std::int64_t widest_ = 1;
  int slot_count_ = 0;
};

struct Expressions final : ExpressionKernels {
  void evaluate(Launch& /*launch*/, const Evaluation& work) const override {
    const Schedule schedule(work);
    const std::int64_t size = work.shape.product();
    parallel_for(divide_up(size, kBlock), kBlock * schedule.cost(), [&](auto begin, auto end) {
      schedule.run(begin * kBlock, std::min(end * kBlock, size));
    });
  }

  void fill(Launch& /*launch*/, const View& target, ElementBytes value) const override {
    const std::int64_t width = size_of(target.dtype);
    parallel_for(target.size(), width, [&](auto begin, auto end) {
      fill_run(target.dtype, &value, target.data<std::byte>() + begin * width, end - begin);
    });
  }
};

}  // namespace

const ExpressionKernels& expression_kernels() { return instance<Expressions>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

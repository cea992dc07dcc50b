// Batches of tiny results: dot products, and matrices of a few elements. A task takes a run of
// neighbouring products, and one slice of their depth. The lanes of a vector are neighbouring terms
// of one sum if those lie close together, and else the same term of neighbouring products. All
// cuts depend on shapes and strides alone.
#if defined(TERCET_CPU_MATMUL_DOTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_DOTS_INL
#undef TERCET_CPU_MATMUL_DOTS_INL
#else
#define TERCET_CPU_MATMUL_DOTS_INL
#endif

#include <algorithm>
#include <array>
#include <vector>

#include "backend/cpu/matmul/runs-inl.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

// The most rows or columns in a result.
inline constexpr int kTinySide = 6;

template <class Lane>
HWY_INLINE Lane dot(const Lane* x, const Lane* y, int count) {
  constexpr int kWidth = kLanes<Lane>;
  const Tag<Lane> tag;
  auto s0 = hn::Zero(tag), s1 = s0, s2 = s0, s3 = s0;
  int at = 0;
  for (; count - at >= 4 * kWidth; at += 4 * kWidth) {
    s0 = multiply_add(load(x + at), load(y + at), s0);
    s1 = multiply_add(load(x + at + kWidth), load(y + at + kWidth), s1);
    s2 = multiply_add(load(x + at + 2 * kWidth), load(y + at + 2 * kWidth), s2);
    s3 = multiply_add(load(x + at + 3 * kWidth), load(y + at + 3 * kWidth), s3);
  }
  for_each_vector<kWidth>(at, count, [&](int first, int lanes) {
    s0 = multiply_add(load_first(tag, x + first, lanes), load_first(tag, y + first, lanes), s0);
  });
  return hn::GetLane(hn::SumOfLanes(tag, (s0 + s1) + (s2 + s3)));
}

// The sums are padded to whole vectors.
template <class Lane>
void add_products(const Lane* x, const Lane* y, Lane* sums, int count) {
  const Tag<Lane> tag;
  for_each_vector<kLanes<Lane>>(0, count, [&](int at, int lanes) {
    store(multiply_add(load_first(tag, x + at, lanes), load_first(tag, y + at, lanes),
                       load(sums + at)),
          sums + at);
  });
}

// A line is one part of a row of a, or of a column of b. A task's sums are
// [lines of a, lines of b, products].
template <class Lane>
class Dots {
 public:
  explicit Dots(const MatrixProduct& product)
      : product_(product),
        axis_(take_run_axis(product_)),
        batch_(batch_of(product_)),
        steps_(depth_strides(product)),
        a_(product.a.corners),
        b_(product.b.corners),
        c_(product.c.corners),
        a_lines_(static_cast<int>(product.rows) * a_.parts()),
        b_lines_(static_cast<int>(product.columns) * b_.parts()),
        is_along_depth_(suits_depth()),
        run_(run_length()),
        pitch_(static_cast<int>(round_up(run_, kLanes<Lane>))),
        runs_across_(divide_up(axis_.extent, run_)) {}

  void compute() const {
    // Slices give threads work when products are few, and keep rounding errors small.
    const std::int64_t runs = batch_.count * runs_across_;
    const std::int64_t length = std::min<std::int64_t>(
        product_.depth, !is_along_depth_ && runs < kManyRuns ? kPiece : kLongestSlice);
    const std::int64_t slices = divide_up(product_.depth, length);
    const int size = sums_size();
    std::vector<Lane> partials(slices > 1 ? runs * slices * size : 0);

    const std::int64_t cost = run_ * length * a_lines_ * b_lines_ * sizeof(Lane);
    parallel_for(runs * slices, cost, [&](std::int64_t begin, std::int64_t end) {
      Stage stage{zeroed_buffer<Lane>((a_lines_ + b_lines_) * stage_pitch())};
      const Buffer<Lane> sums = zeroed_buffer<Lane>(size);
      for (std::int64_t task = begin; task < end; ++task) {
        const Place place = place_of(task / slices);
        const std::int64_t first = task % slices * length;
        const Place slice{advanced(place.offsets, steps_, first), place.count};
        const auto terms = static_cast<int>(std::min(length, product_.depth - first));
        std::fill_n(sums.get(), size, Lane{});
        if (is_along_depth_) {
          sum_along(slice, terms, stage, sums.get());
        } else {
          sum_across(slice, terms, stage, sums.get());
        }
        if (slices == 1) {
          write(place, sums.get());
        } else {
          std::copy_n(sums.get(), size, &partials[task * size]);
        }
      }
    });
    if (slices > 1) write_totals(runs, slices, partials.data());
  }

 private:
  static constexpr int kPiece = 512;  // Terms that are staged at a time.
  static constexpr int kLongestSlice = 16384;
  static constexpr int kManyRuns = 64;
  static constexpr int kWorthVectors = 16;  // The length from which a run repays its overheads.

  struct Place {
    ProductOffsets offsets;
    int count;  // Of products.
  };

  // A dense run of every line.
  struct Stage {
    Buffer<Lane> buffer;
    std::array<const Lane*, 2 * kTinySide> a = {}, b = {};
  };

  // The last axis is the one that is dense in c.
  static BatchAxis take_run_axis(MatrixProduct& product) {
    const Dims& batch = product.batch();
    if (batch.rank() == 0 || batch[-1] < kWorthVectors) return take_longest_axis(product);
    return take_axis(product, batch.rank() - 1);
  }

  bool suits_depth() const {
    if (product_.depth < kWorthVectors) return false;
    return axis_.extent < kWorthVectors ||
           longer_stride(steps_) <= std::max<std::int64_t>(longer_stride(axis_.strides), 1);
  }

  // Gathered products must stay in the cache from term to term, whereas dense ones stream.
  int run_length() const {
    const std::int64_t elements = (a_lines_ + b_lines_) * product_.depth;
    const bool streams = !is_along_depth_ && longer_stride(axis_.strides) <= 1;
    const std::int64_t fitting =
        streams ? 1024 : std::clamp<std::int64_t>(8192 / elements, is_along_depth_ ? 1 : 32, 512);
    const auto whole = is_along_depth_ ? fitting : round_up(fitting, kLanes<Lane>);
    return static_cast<int>(std::min(whole, axis_.extent));
  }

  int sums_size() const { return a_lines_ * b_lines_ * pitch_; }
  int stage_pitch() const { return is_along_depth_ ? kPiece : pitch_; }

  Place place_of(std::int64_t run) const {
    const std::int64_t first = run % runs_across_ * run_;
    return {advanced(batch_offsets(&batch_, run / runs_across_), axis_.strides, first),
            static_cast<int>(std::min<std::int64_t>(run_, axis_.extent - first))};
  }

  HWY_INLINE void fill(Stage& stage, const ProductOffsets& from, const ProductOffsets& steps,
                       int count) const {
    const int part_bits = a_.parts() - 1;
    Lane* buffer = stage.buffer.get();
    for (int line = 0; line < a_lines_; ++line, buffer += stage_pitch()) {
      const std::int64_t first = from.a + (line >> part_bits) * product_.a.row_stride;
      stage.a[line] = a_.fetch({first, steps.a, count, line & part_bits}, buffer);
    }
    for (int line = 0; line < b_lines_; ++line, buffer += stage_pitch()) {
      const std::int64_t first = from.b + (line >> part_bits) * product_.b.column_stride;
      stage.b[line] = b_.fetch({first, steps.b, count, line & part_bits}, buffer);
    }
  }

  void sum_along(const Place& place, int terms, Stage& stage, Lane* sums) const {
    if (a_lines_ * b_lines_ == 1 && a_.is_plain(steps_.a) && b_.is_plain(steps_.b)) {
      for (int product = 0; product < place.count; ++product) {
        const ProductOffsets start = advanced(place.offsets, axis_.strides, product);
        sums[product] = dot(a_.plain_run(start.a), b_.plain_run(start.b), terms);
      }
      return;
    }
    for (int product = 0; product < place.count; ++product) {
      const ProductOffsets start = advanced(place.offsets, axis_.strides, product);
      for (int term = 0; term < terms; term += kPiece) {
        const int count = least(kPiece, terms - term);
        fill(stage, advanced(start, steps_, term), steps_, count);
        Lane* sum = sums + product;
        for (int i = 0; i < a_lines_; ++i) {
          for (int j = 0; j < b_lines_; ++j, sum += pitch_) {
            *sum += dot(stage.a[i], stage.b[j], count);
          }
        }
      }
    }
  }

  void sum_across(const Place& place, int terms, Stage& stage, Lane* sums) const {
    for (int term = 0; term < terms; ++term) {
      fill(stage, advanced(place.offsets, steps_, term), axis_.strides, place.count);
      Lane* run = sums;
      for (int i = 0; i < a_lines_; ++i) {
        for (int j = 0; j < b_lines_; ++j, run += pitch_) {
          add_products(stage.a[i], stage.b[j], run, place.count);
        }
      }
    }
  }

  void write(const Place& place, Lane* sums) const {
    const Matrices& c = product_.c;
    for (int row = 0; row < product_.rows; ++row) {
      for (int column = 0; column < product_.columns; ++column) {
        const std::int64_t first = place.offsets.c + row * c.row_stride + column * c.column_stride;
        c_.write_sums(product_, sums + (row * b_lines_ + column) * c_.parts() * pitch_,
                      b_lines_ * pitch_, pitch_, {first, axis_.strides.c, place.count});
      }
    }
  }

  // Adds the slices of each run in pairs.
  void write_totals(std::int64_t runs, std::int64_t slices, Lane* partials) const {
    const int size = sums_size();
    parallel_for(runs, slices * size * sizeof(Lane), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t run = begin; run < end; ++run) {
        Lane* sums = partials + run * slices * size;
        for (std::int64_t distance = 1; distance < slices; distance *= 2) {
          for (std::int64_t slice = 0; slice + distance < slices; slice += 2 * distance) {
            add_run(sums + (slice + distance) * size, sums + slice * size, size);
          }
        }
        write(place_of(run), sums);
      }
    });
  }

  MatrixProduct product_;  // Without the axis along which runs lie.
  BatchAxis axis_;
  ProductBatch batch_;
  ProductOffsets steps_;
  Runs<Lane> a_, b_, c_;
  int a_lines_, b_lines_;
  bool is_along_depth_;
  int run_, pitch_;
  std::int64_t runs_across_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif

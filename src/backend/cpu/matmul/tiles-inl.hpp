// The products that OpenBLAS does not take. A task sums one block of c in a buffer. For a few terms
// at a time it copies the block's rows of a, and then one panel of b after another, which stays in
// the first-level cache while tiles of 6 rows are summed in registers.
#if defined(TERCET_CPU_MATMUL_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_TILES_INL
#undef TERCET_CPU_MATMUL_TILES_INL
#else
#define TERCET_CPU_MATMUL_TILES_INL
#endif

#include <algorithm>
#include <array>
#include <cstdlib>

#include "backend/cpu/matmul/runs-inl.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

// A line is one part of a row of a, or of a column of b. In a block, the lines of the imaginary
// parts follow those of the real parts.
template <class Lane>
class Tiles {
 public:
  explicit Tiles(const MatrixProduct& product)
      : product_(product),
        batch_(batch_of(product)),
        a_(product.a.corners),
        b_(product.b.corners),
        c_(product.c.corners),
        parts_(c_.parts()),
        terms_(static_cast<int>(std::min<std::int64_t>(product.depth, kPanelTerms))),
        is_a_along_depth_(std::abs(product.a.column_stride) <= std::abs(product.a.row_stride)) {
    // Large blocks copy least, but every thread needs some. The cut does not change any sum.
    cut(kBlockRows / parts_, kBlockColumns / parts_);
    while (batch_.count * down_ * across_ < 2 * thread_count() &&
           std::max(rows_, columns_) > 2 * kTileColumns) {
      rows_ > columns_ ? cut(rows_ / 2, columns_) : cut(rows_, columns_ / 2);
    }
  }

  void compute() const {
    const std::int64_t cost = rows_ * columns_ * (product_.depth / 4 + sizeof(Lane));
    parallel_for(batch_.count * down_ * across_, cost, [&](std::int64_t begin, std::int64_t end) {
      const Buffers buffers{zeroed_buffer<Lane>((parts_ * rows_ + kSkew) * (terms_ + kSkew)),
                            zeroed_buffer<Lane>(terms_ * kTileColumns),
                            zeroed_buffer<Lane>(parts_ * rows_ * sums_pitch())};
      for (std::int64_t task = begin; task < end; ++task) {
        const Block block = block_of(task);
        for (std::int64_t term = 0; term < product_.depth; term += terms_) {
          add_terms(block, term, buffers);
        }
        write(block, buffers.sums.get());
      }
    });
  }

 private:
  // The sums of a tile take three quarters of the vector registers.
  static constexpr int kTileRows = 6;
  static constexpr int kTileVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
  static constexpr int kTileColumns = kTileVectors * kLanes<Lane>;
  static constexpr int kPanelTerms = 96;
  static constexpr int kBlockRows = 264, kBlockColumns = 2048 / sizeof(Lane);
  static constexpr int kSkew = 16;  // Keeps the rows of a buffer in different sets of the cache.

  struct Block {
    ProductOffsets corner;
    int rows, columns;
  };

  struct Buffers {
    Buffer<Lane> a, panel, sums;
  };

  // Makes blocks of whole tiles, about equal and about this large at most.
  void cut(int rows, int columns) {
    const auto even = [](std::int64_t extent, int most, int unit) {
      return static_cast<int>(round_up(divide_up(extent, divide_up(extent, most)), unit));
    };
    rows_ = even(product_.rows, rows, kTileRows);
    columns_ = even(product_.columns, columns, kTileColumns);
    down_ = divide_up(product_.rows, rows_);
    across_ = divide_up(product_.columns, columns_);
  }

  int sums_pitch() const { return parts_ * columns_ + kSkew; }

  // The copy of a keeps the orientation that it has in memory.
  int line_step() const { return is_a_along_depth_ ? terms_ + kSkew : 1; }
  int term_step() const { return is_a_along_depth_ ? 1 : parts_ * rows_ + kSkew; }

  Block block_of(std::int64_t task) const {
    const std::int64_t row = task / across_ % down_ * rows_, column = task % across_ * columns_;
    const ProductOffsets corners = batch_offsets(&batch_, task / across_ / down_);
    return {element_offsets(product_, corners, row, column),
            static_cast<int>(std::min<std::int64_t>(rows_, product_.rows - row)),
            static_cast<int>(std::min<std::int64_t>(columns_, product_.columns - column))};
  }

  void copy_a(std::int64_t first, int rows, int terms, Lane* to) const {
    const std::int64_t down = product_.a.row_stride, along = product_.a.column_stride;
    for (int part = 0; part < parts_; ++part, to += rows_ * line_step()) {
      if (is_a_along_depth_) {
        for (int row = 0; row < rows; ++row) {
          a_.read({first + row * down, along, terms, part}, to + row * line_step());
        }
      } else {
        for (int term = 0; term < terms; ++term) {
          a_.read({first + term * along, down, rows, part}, to + term * term_step());
        }
      }
    }
  }

  // Tiles at the edge also multiply what the buffers held before, into sums that nobody reads.
  void add_terms(const Block& block, std::int64_t first, const Buffers& buffers) const {
    const auto terms = static_cast<int>(std::min<std::int64_t>(terms_, product_.depth - first));
    const ProductOffsets corner = advanced(block.corner, depth_strides(product_), first);
    const Matrices& b = product_.b;
    copy_a(corner.a, block.rows, terms, buffers.a.get());
    for (int part = 0; part < parts_; ++part) {
      for (int column = 0; column < block.columns; column += kTileColumns) {
        Run run{corner.b + column * b.column_stride, b.column_stride,
                least(kTileColumns, block.columns - column), part};
        for (int term = 0; term < terms; ++term, run.first += b.row_stride) {
          b_.read(run, buffers.panel.get() + term * kTileColumns);
        }
        Lane* sums = buffers.sums.get() + part * columns_ + column;
        for (int line = 0; line < (parts_ - 1) * rows_ + block.rows; line += kTileRows) {
          add_tile(buffers.a.get() + line * line_step(), buffers.panel.get(), terms, first == 0,
                   sums + line * sums_pitch());
        }
      }
    }
  }

  HWY_NOINLINE void add_tile(const Lane* a, const Lane* panel, int terms, bool is_first,
                             Lane* sums) const {
    const std::int64_t down = line_step(), along = term_step(), pitch = sums_pitch();
    std::array<Vector<Lane>, kTileRows * kTileVectors> tile;
    HWY_UNROLL(24)
    for (Vector<Lane>& sum : tile) sum = splat(Lane{});
    for (int term = 0; term < terms; ++term, a += along, panel += kTileColumns) {
      HWY_UNROLL(24)
      for (int at = 0; at < kTileRows * kTileVectors; ++at) {
        tile[at] = multiply_add(splat(a[at / kTileVectors * down]),
                                load(panel + at % kTileVectors * kLanes<Lane>), tile[at]);
      }
    }
    HWY_UNROLL(24)
    for (int at = 0; at < kTileRows * kTileVectors; ++at) {
      Lane* to = sums + at / kTileVectors * pitch + at % kTileVectors * kLanes<Lane>;
      store(is_first ? tile[at] : tile[at] + load(to), to);
    }
  }

  void write(const Block& block, Lane* sums) const {
    const Matrices& c = product_.c;
    for (int row = 0; row < block.rows; ++row) {
      c_.write_sums(product_, sums + row * sums_pitch(), rows_ * sums_pitch(), columns_,
                    {block.corner.c + row * c.row_stride, c.column_stride, block.columns});
    }
  }

  const MatrixProduct& product_;
  ProductBatch batch_;
  Runs<Lane> a_, b_, c_;
  int parts_;
  int terms_;  // In a panel.
  bool is_a_along_depth_;
  int rows_ = 0, columns_ = 0;          // In a block.
  std::int64_t down_ = 0, across_ = 0;  // Blocks in a matrix.
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif

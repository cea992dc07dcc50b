// Threads come from parallel_for, and each gives OpenBLAS whole matrices or one block of c to
// compute alone. OpenBLAS so never starts a team, which would hang in a forked child, and whose
// state concurrent callers would race on.
#include "backend/cpu/matmul/openblas.hpp"

#include <cblas.h>
#include <omp.h>
#include <semaphore.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <string_view>

#include "backend/backend.hpp"
#include "backend/common/matmul.hpp"
#include "backend/common/shared_library.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {
namespace {

struct Block {
  ProductOffsets corner;
  std::int64_t rows, columns;
};

class OpenBlas {
 public:
  OpenBlas() { sem_init(&seats_, 0, most_callers()); }

  bool has_fallen_back() const { return core_ == "Prescott" || core_ == "Katmai"; }

  // Its other builds ignore OpenMP, and either bring their own threads or allow only one.
  bool follows_openmp() const { return follows_openmp_; }

  void multiply(const MatrixProduct& product, const Gemm& gemm, const Block& block) const {
    const auto call = [&]<class T>(auto* function, auto one, auto zero) {
      function(CblasRowMajor, transposition(gemm.a), transposition(gemm.b), block.rows,
               block.columns, product.depth, one, product.a.corners.data<T>() + block.corner.a,
               gemm.a.pitch, product.b.corners.data<T>() + block.corner.b, gemm.b.pitch,
               product.adds ? one : zero, product.c.corners.data<T>() + block.corner.c,
               gemm.c_pitch);
    };
    switch (product.dtype()) {
      case DType::float32: return call.operator()<float>(sgemm_, 1.F, 0.F);
      case DType::float64: return call.operator()<double>(dgemm_, 1., 0.);
      case DType::complex64:
        return call.operator()<Complex<float>>(cgemm_, &kOne<float>, &kZero<float>);
      default: return call.operator()<Complex<double>>(zgemm_, &kOne<double>, &kZero<double>);
    }
  }

  // The right to call it, on this thread alone.
  class Seat {
   public:
    explicit Seat(OpenBlas& blas) : seats_(blas.seats_) {
      while (sem_wait(&seats_) != 0) continue;  // A signal came first.
      omp_set_num_threads(1);
    }
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat() {
      omp_set_num_threads(threads_);
      sem_post(&seats_);
    }

   private:
    sem_t& seats_;
    int threads_ = omp_get_max_threads();
  };

 private:
  template <class Part>
  static constexpr Complex<Part> kOne{1, 0};
  template <class Part>
  static constexpr Complex<Part> kZero{0, 0};

  static CBLAS_TRANSPOSE transposition(const BlasLayout& layout) {
    return layout.is_transposed ? CblasTrans : CblasNoTrans;
  }

  // Every caller takes one of a fixed number of buffers, and it aborts when they run out.
  unsigned most_callers() const {
    constexpr std::string_view kKey = "MAX_THREADS=";
    const std::string_view text = get_config_();
    unsigned count = 1;
    if (const std::size_t at = text.find(kKey); follows_openmp_ && at != std::string_view::npos) {
      std::from_chars(text.data() + at + kKey.size(), text.data() + text.size(), count);
    }
    return count;
  }

  SharedLibrary library_{"OpenBLAS, which multiplies float matrices on the CPU",
                         {"libopenblas.so.0"}};
  decltype(&cblas_sgemm) sgemm_ = library_.find<decltype(cblas_sgemm)>("cblas_sgemm");
  decltype(&cblas_dgemm) dgemm_ = library_.find<decltype(cblas_dgemm)>("cblas_dgemm");
  decltype(&cblas_cgemm) cgemm_ = library_.find<decltype(cblas_cgemm)>("cblas_cgemm");
  decltype(&cblas_zgemm) zgemm_ = library_.find<decltype(cblas_zgemm)>("cblas_zgemm");
  decltype(&openblas_get_config) get_config_ =
      library_.find<decltype(openblas_get_config)>("openblas_get_config");
  decltype(&openblas_get_corename) get_core_name_ =
      library_.find<decltype(openblas_get_corename)>("openblas_get_corename");
  decltype(&openblas_get_parallel) get_parallel_ =
      library_.find<decltype(openblas_get_parallel)>("openblas_get_parallel");

  std::string_view core_ = get_core_name_();
  bool follows_openmp_ = get_parallel_() == OPENBLAS_OPENMP;
  sem_t seats_{};
};

// Cuts each matrix into the fewest blocks that give all threads equal work. Every block packs its
// own rows and columns, so square ones waste least.
Block choose_block(const MatrixProduct& product, std::int64_t threads) {
  constexpr std::int64_t kUnit = 16, kLeastWork = 1 << 20;
  const std::int64_t count = product.batch().product();
  const std::int64_t even = count >= 8 * threads ? 1 : threads / std::gcd(count, threads);
  const std::int64_t worthwhile =
      product.rows * product.columns / divide_up(kLeastWork, product.depth);
  const std::int64_t blocks = std::min(even, worthwhile);
  Block best{{}, product.rows, product.columns};
  for (std::int64_t down = 1; down <= blocks; ++down) {
    if (blocks % down != 0) continue;
    const Block block{{},
                      round_up(divide_up(product.rows, down), kUnit),
                      round_up(divide_up(product.columns, blocks / down), kUnit)};
    if (block.rows + block.columns <= best.rows + best.columns) best = block;
  }
  return best;
}

}  // namespace

bool multiply_with_openblas(const MatrixProduct& product, bool has_wide_vectors) {
  const std::optional<Gemm> gemm = as_gemm(product);
  if (!is_blas_dtype(product.dtype()) || !gemm) return false;
  auto& blas = instance<OpenBlas>();
  if (has_wide_vectors && blas.has_fallen_back()) return false;

  // A build with threads of its own has to win the cores from ours, which only long calls repay.
  constexpr std::int64_t kLongCall = std::int64_t{1} << 32;
  const bool is_long = product.rows * product.columns >= kLongCall / product.depth;
  if (has_wide_vectors && !blas.follows_openmp() && !is_long) return false;

  const Block size = choose_block(product, blas.follows_openmp() ? thread_count() : 1);
  const std::int64_t down = divide_up(product.rows, size.rows);
  const std::int64_t across = divide_up(product.columns, size.columns);
  const ProductBatch batch = batch_of(product);
  const auto multiply_blocks = [&](std::int64_t begin, std::int64_t end) {
    const OpenBlas::Seat seat(blas);
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t row = task / across % down * size.rows;
      const std::int64_t column = task % across * size.columns;
      blas.multiply(
          product, *gemm,
          {element_offsets(product, batch_offsets(&batch, task / across / down), row, column),
           std::min(size.rows, product.rows - row),
           std::min(size.columns, product.columns - column)});
    }
  };
  const std::int64_t tasks = batch.count * down * across;
  if (blas.follows_openmp()) {
    parallel_for(tasks, size.rows * size.columns * (product.depth / 4 + 4), multiply_blocks);
  } else {
    multiply_blocks(0, tasks);
  }
  return true;
}

}  // namespace tercet::impl::cpu

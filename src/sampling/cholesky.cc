#include "sampling/cholesky.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/fail.h"
#include "base/progress.h"
#include "kernels/points.h"

namespace twistate {
namespace {

// Rounding is judged in two ways, and either excuses an error: against the deviations of an entry's
// own row and column, or, far more strictly, against the largest variance. The second is for
// matrices made by subtraction, in which a variance of zero comes out as noise of either sign.
constexpr double own_tolerance = 0x1p-26;
constexpr double common_tolerance_per_row = 0x1p-40;

struct Entry {
  std::size_t row, column;
};

class Factoring {
 public:
  Factoring(std::span<const double> covariance, std::size_t size)
      : covariance_(covariance), size_(size), deviations_(size) {
    for (std::size_t i = 0; i < covariance.size(); ++i) {
      if (!std::isfinite(covariance[i])) refuse({i / size, i % size}, "; it must be finite");
    }
    for (std::size_t i = 0; i < size; ++i) deviations_[i] = std::sqrt(std::max(0.0, given(i, i)));
    largest_ = *std::max_element(deviations_.begin(), deviations_.end());
    common_tolerance_ = common_tolerance_per_row * static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) {
      if (given(i, i) < -slack(i, i)) refuse({i, i}, "; a variance must be 0 or more");
      for (std::size_t j = 0; j < i; ++j) {
        if (std::abs(given(i, j) - given(j, i)) > slack(i, j)) {
          refuse({i, j}, " but [", j, "][", i, "] is ", given(j, i), "; it must be symmetric");
        }
      }
    }
  }

  std::vector<double> factor() && {
    // Without pivoting, values move smoothly with the matrix; but that is unsound near singular
    // ones.
    eliminate(deviations_, own_tolerance, false);
    if (left_.empty()) return std::move(factor_);
    const double noise = 0x1p-48 * static_cast<double>(size_);
    eliminate(deviations_, noise, true);
    if (!unexplained(deviations_, own_tolerance)) return std::move(factor_);
    const std::vector<double> common(size_, largest_);
    eliminate(common, noise, true);
    if (const auto entry = unexplained(common, common_tolerance_)) refuse_indefinite(*entry);
    return std::move(factor_);
  }

 private:
  [[nodiscard]] double given(std::size_t i, std::size_t j) const {
    return covariance_[i * size_ + j];
  }

  [[nodiscard]] double slack(std::size_t i, std::size_t j) const {
    return std::max(own_tolerance * deviations_[i] * deviations_[j],
                    common_tolerance_ * largest_ * largest_);
  }

  // What the columns found so far leave of an entry's average with its mirror image.
  [[nodiscard]] double remainder(std::size_t i, std::size_t j) const {
    const double low = std::min(given(i, j), given(j, i));
    const double high = std::max(given(i, j), given(j, i));
    return low + (high - low) / 2 -
           kernel::dot(&factor_[i * size_], &factor_[j * size_], size_ - left_.size());
  }

  // Finds columns until the pivot's remaining variance is at most `least` times its scale squared.
  void eliminate(const std::vector<double>& scales, double least, bool is_pivoting) {
    factor_.assign(size_ * size_, 0);
    left_.resize(size_);
    std::iota(left_.begin(), left_.end(), 0);
    for (std::size_t column = 0; column < size_; ++column) {
      if (size_ > 256) report_progress("factoring", column, size_);
      std::size_t pivot = size_;
      double best = least;
      for (const std::size_t i : std::span(left_).first(is_pivoting ? left_.size() : 1)) {
        const double share = scales[i] > 0 ? remainder(i, i) / scales[i] / scales[i] : 0;
        if (share > best) best = share, pivot = i;
      }
      if (pivot == size_) return;
      const double root = std::sqrt(remainder(pivot, pivot));
      for (const std::size_t i : left_) {
        factor_[i * size_ + column] = i == pivot ? root : remainder(i, pivot) / root;
      }
      std::erase(left_, pivot);
    }
  }

  [[nodiscard]] std::optional<Entry> unexplained(const std::vector<double>& scales,
                                                 double tolerance) const {
    for (const std::size_t i : left_) {
      if (size_ > 256) report_progress("factoring", i, size_);
      for (const std::size_t j : left_) {
        if (j > i) break;
        if (!(std::abs(remainder(i, j)) <= tolerance * scales[i] * scales[j])) return Entry{i, j};
      }
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse_indefinite(Entry entry) const {
    const char* const verdict = ", so the matrix is not positive semi-definite";
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (std::abs(given(i, j)) > deviations_[i] * deviations_[j] + slack(i, j)) {
          refuse({i, j}, ", a correlation beyond 1 in size", verdict);
        }
      }
    }
    const double implied = given(entry.row, entry.column) - remainder(entry.row, entry.column);
    refuse(entry, " where the other entries call for ", implied, verdict);
  }

  [[noreturn]] void refuse(Entry entry, const auto&... reason) const {
    fail(ErrorCode::invalid_argument, "multivariate_normal: 'covariance'[", entry.row, "][",
         entry.column, "] is ", given(entry.row, entry.column), reason...);
  }

  std::span<const double> covariance_;
  std::size_t size_;
  std::vector<double> deviations_;
  double largest_;
  double common_tolerance_;
  std::vector<double> factor_;
  std::vector<std::size_t> left_;  // the rows that have not been a pivot, in order
};

}  // namespace

std::vector<double> covariance_factor(std::span<const double> covariance, std::size_t size) {
  return Factoring(covariance, size).factor();
}

}  // namespace twistate

// Judges the attempts of NumPy's and R's rejection samplers for counts. The peers decide by the C
// library's logarithms. These decide by our own, and only where the last bits cannot matter.
#pragma once

#include <cstddef>

namespace twistate::kernel {

// A verdict is the accepted count, or one of these.
inline constexpr double refused = -1;
inline constexpr double doubtful = -2;

// Hörmann's transformed rejection, with the names of his paper.
struct PtrsHat {
  double mean;
  double log_mean;
  double b;
  double a;
  double log_area;
  double squeeze;
};

// variates/btpe.h explains the shapes.
struct BtpeHat {
  double n;
  double mode;
  double variance;
  double log_step;  // ln((n + 1 - mode) p / ((mode + 1) q))
  double radius;
  double height;
  double left_rate;
  double right_rate;
  double parallelograms_end;
  double left_tail_end;
  double right_tail_end;
  double stirling_lead;  // 1/12, or the peer's slip
  double stirling_sign;
  double longest_step;  // from the mode, before the peer's square of it wraps around
};

inline constexpr std::size_t most_attempts = 512;

// An attempt is two `uniforms`, on [0, 1).
void judge_ptrs(const double* uniforms, std::size_t attempts, const PtrsHat& hat, double* verdicts);
void judge_btpe(const double* uniforms, std::size_t attempts, const BtpeHat& hat, double* verdicts);

}  // namespace twistate::kernel

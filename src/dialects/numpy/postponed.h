// A Source of gamma.h whose variates are begun in the order of the stream, and finished in bulk.
//
// RandomState's normals are postponed too. Until settle(), a normal and a gamma variate above shape
// 1 are tickets: the number of a coordinate among those of the points drawn in the unit disc.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "dialects/numpy/gamma.h"
#include "dialects/numpy/polar.h"
#include "kernels/unit_disc.h"

namespace twistate::numpy {

class PolarTickets {
 public:
  PolarTickets(Engine& rng, std::optional<double>* spare) : rng_(rng), spare_(spare) {}

  // Point 0 stands for the spare normal, which is ticket 1.
  void start() {
    points_ = 1;
    next_ = *spare_ ? 1 : 2;
    factors_ = &PolarFactors::shared();
    if (s_.empty()) grow();
  }

  [[gnu::always_inline]] int draw() {
    if (next_ % 2 == 0) {
      if (points_ == s_.size()) grow();
      skip_misses(rng_);
      double x, y, s;
      do {
        x = 2 * draw_real<double>(rng_) - 1;
        y = 2 * draw_real<double>(rng_) - 1;
        s = x * x + y * y;
      } while (s >= 1 || s == 0);
      x_[points_] = x;
      y_[points_] = y;
      s_[points_++] = s;
    }
    return next_++;
  }

  // The normal lies between these, and `inner` is nearer to 0.
  struct Bounds {
    double inner;
    double outer;
  };

  [[nodiscard, gnu::always_inline]] Bounds bounds(int ticket) const {
    if (ticket == 1) return {now(1), now(1)};
    const auto [least, most] = factors_->at(s_[point_of(ticket)]);
    return {least * coordinate(ticket), most * coordinate(ticket)};
  }

  [[nodiscard]] double now(int ticket) const {
    if (ticket == 1) return spare_->value_or(0);
    const double s = s_[point_of(ticket)];
    return std::sqrt(-2 * std::log(s) / s) * coordinate(ticket);
  }

  void settle() {
    logs_.assign(s_.data() + 1, s_.data() + points_);
    take_logs(logs_);
    normals_.resize(2 * points_);
    normals_[1] = spare_->value_or(0);
    kernel::polar_normals(kernel::DiscPoints<double>{&x_[1], &y_[1], &s_[1]}, logs_.data(),
                          logs_.size(), normals_.data() + 2);
    leave_spare();
  }

  // Ends a batch that needs no settled normals.
  void leave_spare() { *spare_ = next_ % 2 == 1 ? std::optional(now(next_)) : std::nullopt; }

  [[nodiscard]] double settled(double ticket) const {
    return normals_[static_cast<unsigned>(ticket)];
  }

 private:
  static std::size_t point_of(int ticket) { return static_cast<unsigned>(ticket) / 2; }
  [[nodiscard]] double coordinate(int ticket) const {
    return (ticket % 2 == 0 ? y_ : x_)[point_of(ticket)];
  }

  [[gnu::noinline]] void grow() {
    for (std::vector<double>* each : {&x_, &y_, &s_}) each->resize(2 * each->size() + 512);
  }

  Engine& rng_;
  std::optional<double>* spare_;
  const PolarFactors* factors_ = nullptr;
  std::size_t points_ = 0;
  int next_ = 0;
  std::vector<double> x_, y_, s_, logs_, normals_;
};

// Each batch is start(), some begins, settle(), and their finishes.
template <class Source>
class Postponed : public Source {
 public:
  using Run = GammaRun<double, Source>;

  explicit Postponed(const Source& source)
      : Source(source), tickets_(source.rng, source.spare_normal) {}

  void start() {
    if constexpr (Source::has_polar_normals) tickets_.start();
  }
  void settle() {
    if constexpr (Source::has_polar_normals) tickets_.settle();
  }

  [[gnu::always_inline]] double begin_normal() {
    return Source::has_polar_normals ? tickets_.draw() : this->normal();
  }
  [[nodiscard]] double finish_normal(double begun) const {
    return Source::has_polar_normals ? tickets_.settled(begun) : begun;
  }

  [[gnu::always_inline]] double begin(const Run& gamma) {
    if constexpr (Source::has_polar_normals) {
      if (gamma.shape() <= 1) return gamma.begin_up_to_one(*this);
      return gamma.accepted_ticket(this->rng, tickets_);
    } else {
      return gamma.begin(*this);
    }
  }

  void finish(const Run& gamma, std::span<double> values) const {
    if (!Source::has_polar_normals || gamma.shape() <= 1) return gamma.finish(values);
    for (double& value : values) value = gamma.value_at(tickets_.settled(value));
  }

 private:
  PolarTickets tickets_;
};

}  // namespace twistate::numpy

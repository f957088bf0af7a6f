// normal_distribution.
#pragma once

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <Library L, class T>
TWISTATE_API T draw_normal(Source source, Spare<T>& spare, T mean, T stddev);

template <Library L, class T>
class Normal : public WholeLineLaw<L, T> {
 public:
  Normal() : Normal(0) {}
  explicit Normal(T mean, T stddev = 1) : mean_(mean), stddev_(stddev) {}
  T mean() const { return mean_; }
  T stddev() const { return stddev_; }

 protected:
  static constexpr const char* name = "normal_distribution";
  static constexpr Role role = L == Library::libstdcxx ? Role::read_as_double : Role::ordinary;
  using Hidden = HiddenSpare<T, Role::ordinary>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit({"mean", role}, self.mean_...);
    visit({"stddev", role}, self.stddev_...);
  }

  T draw(Source source, Hidden& spare) const {
    return draw_normal<L, T>(source, spare, mean_, stddev_);
  }

 private:
  T mean_;
  T stddev_;
};

}  // namespace twistate::detail::standard

// normal_distribution.
#pragma once

#include "twistate/detail/standard/canonical.h"

namespace twistate::detail::standard {

// In the order in which they are handed out.
template <class T>
struct NormalPair {
  T first;
  T second;
};

// The kind of their entries in Ahead. The next kind marks where a run of them ends.
template <Library L, class T>
inline constexpr unsigned pair_kind = 2 + (L == Library::libcxx ? 4 : 0) + (sizeof(T) == 4 ? 2 : 0);

template <Library L, class T>
TWISTATE_API NormalPair<T> draw_pair(Source source);
// The same, but after a long enough run of pairs it works out those to come as well.
template <Library L, class T, class Rng>
TWISTATE_API NormalPair<T> draw_pair_in_run(Rng& rng);
template <class T>
[[gnu::const]] TWISTATE_API T scale_normal(T z, T mean, T stddev) noexcept;
template <Library L, class T, class Rng>
TWISTATE_API void fill_normal(Rng& rng, Spare<T>& spare, T* out, std::size_t count, T mean,
                              T stddev);

template <class T, class Rng>
NormalPair<T> take_pair(Rng& rng) {
  const T* pair = EngineAccess::values_ahead<T>(rng) + 2 * EngineAccess::take_ahead(rng);
  return {pair[0], pair[1]};
}

template <Library L, class T, class Rng>
[[gnu::always_inline]] inline T next_normal(Rng& rng, Spare<T>& spare) {
  if (spare.held) {
    spare.held = false;
    return spare.value;
  }
  NormalPair<T> pair;
  if constexpr (std::is_same_v<T, long double> || std::is_same_v<Rng, Foreign>) {
    pair = draw_pair<L, T>(rng);
  } else {
    pair = EngineAccess::has_ahead(rng, pair_kind<L, T>) ? take_pair<T>(rng)
                                                         : draw_pair_in_run<L, T>(rng);
  }
  spare = {pair.second, true};
  return pair.first;
}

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

  template <class Rng>
  T draw(Rng& rng, Hidden& spare) const {
    const T z = next_normal<L, T>(rng, spare);
    if constexpr (rounded::rounds_inline<T>) {
      const T value = rounded::sum(rounded::product(z, stddev_), mean_);
      if (rounded::is_sound(value)) return value;
    }
    return scale_normal(z, mean_, stddev_);
  }

  static constexpr bool has_own_fill = !std::is_same_v<T, long double>;
  template <class Rng>
  void fill_values(Rng& rng, Hidden& spare, T* out, std::size_t count) const {
    standard::fill_normal<L, T>(rng, spare, out, count, mean_, stddev_);
  }

 private:
  T mean_;
  T stddev_;
};

}  // namespace twistate::detail::standard

// Poisson and binomial: a search of the CDF for small means, and otherwise transformed rejection.
#include "kernels/counts.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/counts.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/counts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

void join_words(const std::uint32_t* HWY_RESTRICT words, std::uint64_t* HWY_RESTRICT bits,
                std::size_t count) {
  for_each_vector<std::uint64_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(load_64_bits(d, words + 2 * i), d, bits + i);
  });
}

template <class D>
HWY_INLINE void load_attempts(D d, const std::uint64_t* bits, hn::Vec<D>& u, hn::Vec<D>& v) {
  const hn::RebindToUnsigned<D> du;
  auto first = hn::Zero(du);
  auto second = hn::Zero(du);
  hn::LoadInterleaved2(du, bits, first, second);
  u = open_unit(d, first);
  v = open_unit(d, second);
}

template <class Lanes, class... V>
HWY_INLINE std::int64_t one_attempt(std::uint64_t first, std::uint64_t second, V... parameters) {
  const OneLane d;
  const auto u = open_unit_of(first);
  const auto reject = [&](const auto& attempt, auto)
                          HWY_ATTR { return attempt(every_lane(d), u, open_unit_of(second)); };
  return only_count(hn::AllTrue(d, Lanes::is_searched(d, parameters...))
                        ? Lanes::search(d, every_lane(d), u, parameters...)
                        : Lanes::with_hat(d, reject, parameters...));
}

HWY_FLATTEN std::int64_t poisson_attempt(Poisson law, std::uint64_t first, std::uint64_t second) {
  return one_attempt<PoissonLanes>(first, second, hn::Set(OneLane(), law.mean));
}

HWY_FLATTEN std::int64_t binomial_attempt(Binomial law, std::uint64_t first, std::uint64_t second) {
  return one_attempt<BinomialLanes>(first, second, hn::Set(OneLane(), law.trials),
                                    hn::Set(OneLane(), law.p));
}

template <class Lanes, class Law, class... V>
HWY_INLINE std::size_t keep_counts(Law law, const std::uint64_t* bits, std::size_t attempts,
                                   std::int64_t* out, V... parameters) {
  const Group d;
  if (law.is_searched()) {
    return keep_attempts<1>(bits, attempts, out, [&](const std::uint64_t* at) HWY_ATTR {
      return Lanes::search(d, every_lane(d), open_unit_at(d, at), parameters...);
    });
  }
  const auto reject = [&](const auto& attempt, auto) HWY_ATTR {
    return keep_attempts<2>(bits, attempts, out, [&](const std::uint64_t* at) HWY_ATTR {
      hn::Vec<Group> u, v;
      load_attempts(d, at, u, v);
      return attempt(every_lane(d), u, v);
    });
  };
  return Lanes::with_hat(d, reject, parameters...);
}

HWY_FLATTEN std::size_t keep_poisson(Poisson law, const std::uint64_t* bits, std::size_t attempts,
                                     std::int64_t* out) {
  return keep_counts<PoissonLanes>(law, bits, attempts, out, hn::Set(Group(), law.mean));
}

HWY_FLATTEN std::size_t keep_binomial(Binomial law, const std::uint64_t* bits, std::size_t attempts,
                                      std::int64_t* out) {
  return keep_counts<BinomialLanes>(law, bits, attempts, out, hn::Set(Group(), law.trials),
                                    hn::Set(Group(), law.p));
}

// Where each lane's draws start if no attempt is rejected.
HWY_INLINE auto starts_of(hn::Mask<Group> searched) {
  const hn::RebindToSigned<Group> di;
  std::uint8_t mask[8];
  hn::StoreMaskBits(Group(), searched, mask);
  static constexpr auto starts = [] {
    std::array<std::array<std::uint8_t, largest_group>, 1 << largest_group> table{};
    for (std::size_t row = 0; row < table.size(); ++row) {
      for (std::size_t lane = 1; lane < largest_group; ++lane) {
        table[row][lane] = table[row][lane - 1] + 2 - (row >> (lane - 1) & 1);
      }
    }
    return table;
  }();
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Group>(), starts[mask[0]].data());
  return hn::PromoteTo(di, hn::PromoteTo(hn::Rebind<std::int32_t, Group>(), bytes));
}

// Makes a count in each lane and returns the draws spent, or 0 if it cannot. A rejection moves the
// draws of its lane and of all later ones on by two, so the whole group is tried at each such shift
// in turn. No try needs the result of the one before, and they overlap.
template <class Lanes, class... V>
HWY_INLINE std::size_t make_group(const std::uint64_t* bits, std::size_t available,
                                  std::int64_t* out, V... parameters) {
  const Group d;
  const hn::RebindToUnsigned<Group> du;
  const auto searched = Lanes::is_searched(d, parameters...);
  const std::size_t searches = hn::CountTrue(d, searched);
  const std::size_t draws = 2 * hn::Lanes(d) - searches;
  if (draws > available) return 0;
  std::size_t shift = 0;
  auto counts = hn::Zero(d);
  auto uniforms = open_unit_at(d, bits);
  const auto reject = [&](const auto& attempt, auto) HWY_ATTR {
    for (auto open = every_lane(d); draws + shift < available; shift += 2) {
      hn::Vec<Group> u, v;
      if (searches == 0) {
        load_attempts(d, bits + shift, u, v);
      } else {
        u = open_unit(d, hn::GatherIndex(du, bits + shift, starts_of(searched)));
        v = open_unit(d, hn::GatherIndex(du, bits + shift + 1, starts_of(searched)));
      }
      const auto wanted = hn::AndNot(searched, open);
      counts = hn::IfThenElse(open, attempt(wanted, u, v), counts);
      uniforms = hn::IfThenElse(open, u, uniforms);
      const auto lane = hn::FindFirstTrue(d, hn::And(wanted, is_rejected(d, counts)));
      if (lane < 0) return true;
      open = hn::Not(hn::FirstN(d, static_cast<std::size_t>(lane)));
    }
    return false;
  };
  if (searches < hn::Lanes(d) && !Lanes::with_hat(d, reject, parameters...)) return 0;
  if (searches > 0) {
    counts = hn::IfThenElse(searched, Lanes::search(d, searched, uniforms, parameters...), counts);
    if (!hn::AllFalse(d, is_rejected(d, counts))) return 0;
  }
  const hn::RebindToSigned<Group> di;
  hn::StoreU(hn::ConvertTo(di, counts), di, out);
  return draws + shift;
}

HWY_INLINE auto load_parameters(const double* values) { return hn::LoadU(Group(), values); }
HWY_INLINE auto load_parameters(const std::int64_t* values) {
  return hn::ConvertTo(Group(), hn::LoadU(hn::RebindToSigned<Group>(), values));
}

template <class Lanes, class... Parameter>
HWY_INLINE Advance make_groups(const std::uint64_t* bits, std::int64_t* out, Advance limit,
                               const Parameter*... parameters) {
  Advance done;
  while (done.counts + hn::Lanes(Group()) <= limit.counts) {
    const std::size_t draws =
        make_group<Lanes>(bits + done.draws, limit.draws - done.draws, out + done.counts,
                          load_parameters(parameters + done.counts)...);
    if (draws == 0) break;
    done.draws += draws;
    done.counts += hn::Lanes(Group());
  }
  return done;
}

HWY_FLATTEN Advance poisson_groups(const double* means, const std::uint64_t* bits,
                                   std::int64_t* out, Advance limit) {
  return make_groups<PoissonLanes>(bits, out, limit, means);
}

HWY_FLATTEN Advance binomial_groups(const std::int64_t* trials, const double* p,
                                    const std::uint64_t* bits, std::int64_t* out, Advance limit) {
  return make_groups<BinomialLanes>(bits, out, limit, trials, p);
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(join_words);
HWY_EXPORT(poisson_attempt);
HWY_EXPORT(binomial_attempt);
HWY_EXPORT(keep_poisson);
HWY_EXPORT(keep_binomial);
HWY_EXPORT(poisson_groups);
HWY_EXPORT(binomial_groups);

void join_words(const std::uint32_t* words, std::uint64_t* bits, std::size_t count) {
  TWISTATE_DISPATCH(join_words)(words, bits, count);
}

std::int64_t attempt(Poisson law, std::uint64_t first, std::uint64_t second) {
  return TWISTATE_DISPATCH(poisson_attempt)(law, first, second);
}

std::int64_t attempt(Binomial law, std::uint64_t first, std::uint64_t second) {
  return TWISTATE_DISPATCH(binomial_attempt)(law, first, second);
}

std::size_t keep_counts(Poisson law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out) {
  return TWISTATE_DISPATCH(keep_poisson)(law, bits, attempts, out);
}

std::size_t keep_counts(Binomial law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out) {
  return TWISTATE_DISPATCH(keep_binomial)(law, bits, attempts, out);
}

Advance poisson_groups(const double* means, const std::uint64_t* bits, std::int64_t* out,
                       Advance limit) {
  return TWISTATE_DISPATCH(poisson_groups)(means, bits, out, limit);
}

Advance binomial_groups(const std::int64_t* trials, const double* p, const std::uint64_t* bits,
                        std::int64_t* out, Advance limit) {
  return TWISTATE_DISPATCH(binomial_groups)(trials, p, bits, out, limit);
}

}  // namespace twistate::kernel
#endif

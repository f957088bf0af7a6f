// The interface that every distribution of twistate::libstdcxx and twistate::libcxx has.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include "twistate/detail/standard/law.h"
#include "twistate/detail/standard/record.h"
#include "twistate/detail/standard/text.h"
#include "twistate/error.h"

namespace twistate::detail::standard {

struct Comparer {
  template <class Value>
  void operator()(Field field, const Value& a, const Value& b) {
    equal = equal && (field.role == Role::uncompared || field.role == Role::unprinted || a == b);
  }

  bool equal = true;
};

struct SpareDropper {
  template <class Value>
  void operator()(Field, Value&) const {}
  template <class T>
  void operator()(Field, Spare<T>& spare) const {
    spare.held = false;
  }
};

template <class Named, class Law>
class Distribution : public Law {
  using Hidden = typename Law::Hidden;

 public:
  using typename Law::result_type;

  class param_type : public Law {
   public:
    using distribution_type = Named;
    using Law::Law;
    param_type() = default;

    friend bool operator==(const param_type& a, const param_type& b) { return a.equals(b); }
    friend bool operator!=(const param_type& a, const param_type& b) { return !a.equals(b); }

   private:
    friend Distribution;

    param_type(std::in_place_t, const Law& law) : Law(law) {}

    bool equals(const param_type& other) const {
      Comparer compare;
      Law::fields(compare, *this, other);
      return compare.equal;
    }
  };

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Named inherits them
  using Law::Law;
  Distribution() = default;
  explicit Distribution(const param_type& parameters) : Law(parameters) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  param_type param() const { return param_type(std::in_place, *this); }
  void param(const param_type& parameters) { Law::operator=(parameters); }
  result_type min() const { return this->least(); }
  result_type max() const { return this->most(); }

  void reset() {
    const SpareDropper drop;
    Hidden::fields(drop, hidden_);
  }

  // Parameters with which the real library would hang or crash throw Error.
  template <class Generator>
  result_type operator()(Generator& generator) {
    auto&& rng = standard::adapt(generator);
    return this->draw(rng, hidden_);
  }

  template <class Generator>
  result_type operator()(Generator& generator, const param_type& parameters) {
    auto&& rng = standard::adapt(generator);
    if constexpr (Law::has_draw_with) {
      return this->draw_with(parameters, rng, hidden_);
    } else {
      return parameters.draw(rng, hidden_);
    }
  }

  // The values of `count` single draws, and the generator and spare that they would leave.
  template <class Generator>
  void fill(Generator& generator, result_type* out, std::size_t count) {
    if constexpr (fills_from<Generator>) {
      if (count >= least_bulk)
        return this->fill_values(standard::adapt(generator), hidden_, out, count);
    }
    for (std::size_t i = 0; i < count; ++i) out[i] = (*this)(generator);
  }

  template <class Generator>
  void fill(Generator& generator, result_type* out, std::size_t count,
            const param_type& parameters) {
    if constexpr (fills_from<Generator>) {
      if (count >= least_bulk)
        return parameters.fill_values(standard::adapt(generator), hidden_, out, count);
    }
    for (std::size_t i = 0; i < count; ++i) out[i] = (*this)(generator, parameters);
  }

  friend bool operator==(const Named& a, const Named& b) { return equal(a, b); }
  friend bool operator!=(const Named& a, const Named& b) { return !equal(a, b); }

  // The library's text. On bad input `>>` sets failbit and leaves the distribution as it was.
  template <class Char>
  friend std::basic_ostream<Char>& operator<<(std::basic_ostream<Char>& out, const Named& named) {
    write_text(out, named);
    return out;
  }

  template <class Char>
  friend std::basic_istream<Char>& operator>>(std::basic_istream<Char>& in, Named& named) {
    read_text(in, named);
    return in;
  }

  // For nlohmann_json: the parameters and spares, exactly, with a checksum. from_json throws Error
  // and changes nothing if the object is damaged, or of another distribution, type or library.
  template <class Json>
  friend void to_json(Json& json, const Named& named) {
    record_of(named).copy_to(json);
  }

  template <class Json>
  friend void from_json(const Json& json, Named& named) {
    read_record(Record::of(json), named);
  }

 private:
  // Shorter fills are quicker as single draws.
  static constexpr std::size_t least_bulk = 32;

  template <class Generator>
  static constexpr bool fills_from =
      Law::has_own_fill &&
      !std::is_same_v<decltype(standard::adapt(std::declval<Generator&>())), Foreign>;

  template <class Visit, class... Self>
  static void all_fields(Visit& visit, Self&... self) {
    Law::fields(visit, self...);
    Hidden::fields(visit, self.hidden_...);
  }

  template <class Reader>
  void read_fields(Reader& reader) {
    all_fields(reader, *this);
    reader.finish();
    this->restore();
    hidden_.restore();
  }

  static bool equal(const Distribution& a, const Distribution& b) {
    Comparer compare;
    all_fields(compare, a, b);
    return compare.equal;
  }

  template <class Char>
  static void write_text(std::basic_ostream<Char>& out, const Distribution& source) {
    TextWriter<Char> writer(out, Law::library);
    if constexpr (Law::has_own_text) {
      source.write(writer);
    } else {
      all_fields(writer, source);
    }
  }

  template <class Char>
  static void read_text(std::basic_istream<Char>& in, Distribution& target) {
    TextReader<Char> reader(in, Law::library);
    Distribution found = target;  // the text may lack a spare
    reader.attempt([&] {
      if constexpr (Law::has_own_text) {
        found.read(reader);
      } else {
        found.read_fields(reader);
      }
      target = std::move(found);
    });
  }

  static Heading heading() { return {Law::library, Law::name, type_name<result_type>()}; }

  static Record record_of(const Distribution& source) {
    RecordWriter writer(heading());
    all_fields(writer, source);
    return writer.finish();
  }

  static void read_record(Record record, Distribution& target) {
    RecordReader reader(std::move(record), heading());
    Distribution found;
    found.read_fields(reader);
    target = std::move(found);
  }

  Hidden first_hidden() const {
    Hidden hidden;
    this->start(hidden);
    return hidden;
  }

  [[no_unique_address]] Hidden hidden_ = first_hidden();
};

// The result type that a constructor's first argument implies.
template <class First, class Otherwise, class = void>
struct ResultFor {
  using type = Otherwise;
};

template <class First, class Otherwise>
struct ResultFor<First, Otherwise, std::void_t<typename First::distribution_type>> {
  using type = typename First::result_type;
};

}  // namespace twistate::detail::standard

#include "formats/r/seeds.h"

#include <cmath>

#include "formats/numbers/r_seed.h"

namespace twistate::rds {
namespace {

constexpr std::int64_t no_word = std::numeric_limits<std::int64_t>::min();

std::int64_t word_from(double number) {
  if (std::isnan(number)) return not_available;
  const bool is_word = std::abs(number) < 0x1p32 && number == std::trunc(number);
  return is_word ? static_cast<std::int64_t>(number) : no_word;
}

bool is_code_with_inversion(std::int64_t number) {
  return number > 0 && number < 200000 && number / 100 % 100 == 4;
}

bool is_code_of_twister(std::int64_t number) {
  return is_code_with_inversion(number) && number % 100 == 3;
}

// Of any of R's generators and kinds of normals, or a cell that is not filled in.
bool may_be_code(std::int64_t number) {
  return number == not_available ||
         (number >= 0 && number < 200000 && number % 100 <= 7 && number / 100 % 100 <= 5);
}

bool starts_a_seed(std::int64_t number) {
  return may_be_code(number) && number > 100 && number % 100 == 3;
}

// Counts and ids may start with a number that looks like a code.
bool has_random_words(std::span<const std::int64_t> numbers) {
  const auto large = std::ranges::count_if(numbers, [](std::int64_t number) {
    return number != not_available && std::abs(number) >= 1 << 24;
  });
  return 2 * static_cast<std::size_t>(large) >= numbers.size();
}

Node node_of(Findings found) { return {.own = std::make_unique<Findings>(std::move(found))}; }

Node doubt(Finding::Kind kind, const Error& cause, const std::vector<std::int64_t>& numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += concat(number, " ");
  return node_of(Findings::lone(Finding::of(kind, cause, digest_of(MemorySource(text)))));
}

// A seed without its code, or without its position too.
bool has_length_of_words(std::uint64_t length) {
  return length == block_words || length == block_words + 1;
}

// Half of a seed's words are negative, unlike times and ids.
Node bare_words_from(const std::vector<std::int64_t>& numbers) {
  const auto negative = std::ranges::count_if(
      numbers, [](std::int64_t number) { return number < 0 && number != not_available; });
  if (!has_random_words(numbers) || 4 * negative < std::ssize(numbers)) return {};
  const Error cause(
      ErrorCode::invalid_format,
      concat("it has ", numbers.size(), " words, like .Random.seed without its code"));
  return doubt(Finding::Kind::unread, cause, numbers);
}

Node seed_from(const NumberList& list, Evidence evidence) {
  const std::vector<std::int64_t>& numbers = list.numbers;
  const bool is_named_so = evidence == Evidence::is_named_so;
  if (std::ranges::count(numbers, no_word) > 0) {
    if (!is_named_so) return {};
    fail(ErrorCode::invalid_format, "R's .Random.seed has numbers that are no 32-bit integers");
  }
  if (!is_named_so && has_length_of_words(numbers.size()) && !is_code_of_twister(numbers[0]))
    return bare_words_from(numbers);
  const bool is_random = has_random_words(numbers);
  const bool has_usual_shape = numbers.size() == r_seed_length && numbers[0] == 10403;
  if (!is_named_so && !(looks_like_r_seed(list) && (is_random || has_usual_shape))) return {};
  try {
    return node_of(read_r_seed(list));
  } catch (const Error& error) {
    if (is_named_so) fail(error.code(), "stream '.Random.seed': ", error.what());
    if (is_random && evidence == Evidence::is_whole_file) throw;
    return doubt(is_random ? Finding::Kind::unread : Finding::Kind::resemblance, error, numbers);
  }
}

void add_to_matrix(Graph& graph, Node& matrix, const NumberList& list, std::size_t index,
                   bool is_column) {
  Node seed = seed_from(list, Evidence::none);
  graph.holds_more |= !seed.own;
  graph.link(matrix, graph.add_if_useful(seed), "",
             is_column ? concat("[,", index + 1, "]") : concat("[", index + 1, ",]"));
}

// One seed a column, as sapply() leaves them, or one a row. R stores a matrix by columns.
Node seeds_in_matrix(Graph& graph, const std::vector<std::int64_t>& numbers) {
  const std::size_t count = numbers.size() / r_seed_length;
  // Its dimensions come later, but the codes show which it is.
  std::size_t columns = 0;
  std::size_t rows = 0;
  for (std::size_t k = 1; k < count; ++k) {
    columns += is_code_with_inversion(numbers[k * r_seed_length]) ? 1 : 0;
    rows += is_code_with_inversion(numbers[k]) ? 1 : 0;
  }
  // Or only the first column is filled in.
  const bool by_column =
      (columns > 0 && columns >= rows) ||
      (has_random_words({numbers.data(), r_seed_length}) &&
       std::all_of(numbers.end() - r_seed_length, numbers.end(),
                   [&](std::int64_t number) { return number == numbers.back(); }));
  Node matrix;
  NumberList list{.numbers = std::vector<std::int64_t>(r_seed_length)};
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t i = 0; i < r_seed_length; ++i)
      list.numbers[i] = numbers[by_column ? k * r_seed_length + i : i * count + k];
    add_to_matrix(graph, matrix, list, k, by_column);
  }
  return matrix;
}

std::int64_t next_number(Scanner& scanner, bool are_doubles) {
  return are_doubles ? word_from(scanner.real()) : scanner.integer();
}

// For what may be any large matrix, and so is not held. `first` has its first columns.
Node seeds_in_columns(Scanner& scanner, Graph& graph, std::span<const std::int64_t> first,
                      std::uint64_t count, bool are_doubles) {
  Node matrix;
  NumberList list{.numbers = std::vector<std::int64_t>(r_seed_length)};
  graph.holds_more = true;
  for (std::uint64_t k = 0, at = 0; k < count; ++k, at += r_seed_length) {
    const auto cell = [&](std::size_t i) {
      return at < first.size() ? first[at + i] : next_number(scanner, are_doubles);
    };
    list.numbers[0] = cell(0);
    if (starts_a_seed(list.numbers[0])) {
      for (std::size_t i = 1; i < r_seed_length; ++i) list.numbers[i] = cell(i);
      add_to_matrix(graph, matrix, list, k, true);
    } else if (at >= first.size()) {
      scanner.skip(r_seed_length - 1, are_doubles ? 8 : 4);
    }
  }
  return matrix;
}

}  // namespace

Node read_numbers(Scanner& scanner, Graph& graph, std::uint64_t length, bool are_doubles,
                  Evidence evidence) {
  NumberList list;
  const auto read_up_to = [&](std::uint64_t count) {
    while (list.numbers.size() < count) list.numbers.push_back(next_number(scanner, are_doubles));
  };
  read_up_to(std::min<std::uint64_t>(length, 1));
  const bool has_code = length > 0 && is_code_with_inversion(list.numbers[0]);
  const bool is_named_so = evidence == Evidence::is_named_so;
  if (length > r_seed_length && length % r_seed_length == 0) {
    const std::uint64_t count = length / r_seed_length;
    bool is_held = is_code_of_twister(list.numbers[0]);
    if (!is_held && !is_named_so) {
      // Seeds in rows have all their codes first.
      graph.charge(count * sizeof(std::int64_t));
      read_up_to((count / r_seed_length + 1) * r_seed_length);
      const auto codes = std::span(list.numbers).first(count);
      is_held =
          std::ranges::all_of(codes, may_be_code) && std::ranges::any_of(codes, starts_a_seed);
      if (!is_held) return seeds_in_columns(scanner, graph, list.numbers, count, are_doubles);
    }
    if (is_held) {
      graph.charge(length * sizeof(std::int64_t));
      list.numbers.reserve(length);
      read_up_to(length);
      return seeds_in_matrix(graph, list.numbers);
    }
  }
  const bool has_length = length == r_seed_length || has_length_of_words(length);
  if (length < 2 * r_seed_length && (is_named_so || has_code || has_length)) {
    read_up_to(length);
    return seed_from(list, evidence);
  }
  if (is_named_so) scanner.refuse(".Random.seed has ", length, " numbers");
  scanner.skip(length - list.numbers.size(), are_doubles ? 8 : 4);
  return {};
}

}  // namespace twistate::rds

#include "formats/numbers/word_scan.h"

#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "formats/io/cursor.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

struct Number {
  std::uint64_t value;
  bool fits;  // in 64 bits
  std::uint64_t line;
  std::uint64_t begin;
  std::uint64_t end;
};

// The latest block's worth of a run of numbers. Each number costs a fixed amount of work.
template <class Word>
class Window {
 public:
  void clear() { count_ = lively_ = seeded_ = 0; }

  // Numbers in the run that look like words: large, new, and unlike the one before.
  [[nodiscard]] std::uint64_t lively() const { return lively_; }

  // Adds to `engines` if this number is the last of an engine's words.
  void push(const Number& number, std::vector<ProvenWords>& engines) {
    if (!number.fits || number.value > std::numeric_limits<Word>::max()) return clear();
    const auto word = static_cast<Word>(number.value);
    const Word previous = count_ == 0 ? 0 : at(count_ - 1).word;
    const bool is_new = note_word(word);
    at(count_++) = {word, number.line, number.begin, lively_};
    if (is_new && word >> (bits - 8) != 0 && std::popcount(word ^ previous) >= bits / 4) ++lively_;
    note_seeding(previous, word);
    if (count_ < length || !is_proven()) return;

    BlockOf<Word> block;
    for (std::size_t i = 0; i < length; ++i) block[i] = in_block(i).word;
    check_limit(engines.size() + 1, max_streams, "streams");
    engines.push_back(
        {block, seeded_ >= length - 2, in_block(0).line, in_block(0).begin, number.end});
    clear();
  }

 private:
  static constexpr std::size_t length = Mt<Word>::block_words;
  static constexpr int bits = Mt<Word>::word_bits;
  static constexpr int hash_bits = 11;

  struct Entry {
    Word word;
    std::uint64_t line;
    std::uint64_t begin;
    std::uint64_t lively_before;
  };

  Entry& at(std::uint64_t index) { return ring_[index % std::bit_ceil(length)]; }
  Entry& in_block(std::size_t index) { return at(count_ - length + index); }

  // False for nearly every word that the window already has.
  bool note_word(Word word) {
    const std::uint64_t hash = word * std::uint64_t{0x9e3779b97f4a7c15} >> (64 - hash_bits);
    const std::uint64_t index = std::exchange(latest_[hash], count_);
    return index >= count_ || count_ - index >= length || at(index).word != word;
  }

  // Seeding makes word i from the one before, plus i. Boost then alters word 0, so that its block
  // follows the recurrence, and its steps are seen from the second.
  void note_seeding(Word previous, Word word) {
    const Word index = word - Mt<Word>::seed_multiplier * fold_top_bits(previous);
    seeded_ = index == last_index_ + 1 && seeded_ > 0 ? seeded_ + 1 : index == 1 || index == 2;
    last_index_ = index;
  }

  // Zeros, counters and repeated values would follow the recurrence by accident.
  bool is_proven() {
    if (seeded_ == length - 1 && last_index_ == length - 1) return true;
    const Word first = in_block(0).word;
    const Word middle = in_block(Mt<Word>::middle_offset - 1).word;
    const Word last = in_block(length - 1).word;
    return splice(first, spliced_ancestors(last, middle)) == first && last != middle &&
           lively_ - in_block(0).lively_before >= length - length / 16;
  }

  std::vector<Entry> ring_ = std::vector<Entry>(std::bit_ceil(length));
  std::vector<std::uint64_t> latest_ = std::vector<std::uint64_t>(1 << hash_bits);  // indices
  std::uint64_t count_ = 0;
  std::uint64_t lively_ = 0;
  std::uint64_t seeded_ = 0;  // the latest steps that follow the seeding rule
  Word last_index_ = 0;
};

class Scanner {
 public:
  explicit Scanner(Wrapping wrapping)
      : blanks_(wrapping == Wrapping::allowed ? " \t\r\n" : " \t") {}

  void read(char c) {
    if (is_digit(c)) {
      if (!number_) number_ = {0, true, line_, offset_, 0};
      number_->fits &= !__builtin_mul_overflow(number_->value, 10, &number_->value) &&
                       !__builtin_add_overflow(number_->value, c - '0', &number_->value);
    } else {
      end_number();
      if (!is_one_of(c, blanks_)) end_run();
      line_ += c == '\r' || (c == '\n' && previous_ != '\r') ? 1 : 0;
    }
    previous_ = c;
    ++offset_;
  }

  WordScan finish() {
    end_number();
    if (is_one_of(previous_, "\r\n")) end_run();
    return {std::move(engines_), std::max(narrow_.lively(), wide_.lively()) >= 8};
  }

 private:
  void end_number() {
    if (!number_) return;
    number_->end = offset_;
    narrow_.push(*number_, engines_);
    wide_.push(*number_, engines_);
    number_.reset();
  }

  void end_run() {
    narrow_.clear();
    wide_.clear();
  }

  std::string_view blanks_;
  Window<std::uint32_t> narrow_;
  Window<std::uint64_t> wide_;
  std::vector<ProvenWords> engines_;
  std::optional<Number> number_;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  char previous_ = 0;
};

}  // namespace

WordScan scan_for_words(const ByteSource& text, Wrapping wrapping) {
  Scanner scanner(wrapping);
  for (Cursor cursor(borrowed(text)); cursor.remaining() > 0;) {
    const std::string_view piece = cursor.ahead(1);
    for (const char c : piece) scanner.read(c);
    cursor.drop(piece.size());
  }
  return scanner.finish();
}

}  // namespace twistate

// Reads our JSON one stream at a time, so that memory holds snapshots and never all the text.
#include <istream>
#include <streambuf>

#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/json/file.h"
#include "formats/json/objects.h"

namespace twistate {
namespace {

class SourceBuffer final : public std::streambuf {
 public:
  explicit SourceBuffer(const ByteSource& source)
      : source_(source), piece_(std::min<std::uint64_t>(source.size(), 1 << 16), '\0') {}

  [[nodiscard]] std::uint64_t bytes_read() const { return offset_; }

 private:
  int_type underflow() override {
    const auto count =
        static_cast<std::size_t>(std::min<std::uint64_t>(piece_.size(), source_.size() - offset_));
    if (count == 0) return traits_type::eof();
    source_.read(offset_, {piece_.data(), count});
    offset_ += count;
    setg(piece_.data(), piece_.data(), piece_.data() + count);
    return traits_type::to_int_type(piece_[0]);
  }

  const ByteSource& source_;
  std::string piece_;
  std::uint64_t offset_ = 0;
};

// Builds the document without its streams and unknown keys. nlohmann's own filtering parser would
// do, but it takes quadratic time on an array of objects.
//
// Keys come in any order, so whether the document is ours may show only at its end. Until then an
// error in a stream is kept, not thrown.
class DocumentReader final : public Json::json_sax_t {
 public:
  explicit DocumentReader(const ByteSource& source) : source_(source), buffer_(source) {}

  std::optional<Contents> read() {
    std::istream input(&buffer_);
    if (!Json::sax_parse(input, this, Json::input_format_t::json, /*strict=*/true,
                         /*ignore_comments=*/true)) {
      return std::nullopt;
    }
    const bool is_plain_checkpoint = !contents_.streams.empty() && contents_.warnings.empty();
    if (is_state_object(document_)) {
      contents_.streams = {
          {std::string(default_stream), read_state_object(document_, contents_.warnings)}};
      contents_.lone_state = true;
    } else if (claims_our_format(document_) || (is_plain_checkpoint && !stream_error_)) {
      check_header(document_);
      if (stream_error_) throw Error(*stream_error_);
      const Json& user = check_checkpoint(document_, contents_.streams);
      if (!user.is_null()) contents_.user_json = user.dump();
    } else {
      return std::nullopt;
    }
    return std::move(contents_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) override {
    return !open_.empty() && open(Json::value_t::array);
  }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& key) override {
    key_ = key;
    if (open_.size() == 1) start_field();
    if (is_among_streams()) name_ = key;
    return true;
  }

  // A lone state goes on to the Python reader, which is more lenient.
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (!claims_our_format(document_) || !document_.contains("streams")) return false;
    if (position > source_.size()) {
      fail(ErrorCode::invalid_format, "the JSON is cut short: it ends after ", source_.size(),
           " bytes");
    }
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);  // the library's code for the error
    fail(ErrorCode::invalid_format, "the JSON is damaged: ", printable(cause.substr(0, 300)));
  }

 private:
  [[nodiscard]] bool is_among_streams() const {
    return open_.size() == 2 && is_in_streams_ && open_[1]->is_object();
  }

  void start_field() {
    kept_from_ = buffer_.bytes_read();
    is_in_streams_ = key_ == "streams";
    is_skipping_ = !is_in_streams_ && key_ != "user" && !is_state_key(key_);
    if (is_skipping_) warn_of_unknown_key(key_, contents_.warnings);
  }

  // Where the next value goes.
  Json& place() {
    check_limit(buffer_.bytes_read() - kept_from_, max_text_bytes + (1 << 20),
                "bytes in one value");
    if (open_.empty()) return document_;
    if (is_skipping_ || is_among_streams()) return scratch_;
    Json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back() : parent[key_];
  }

  bool add(Json value) {
    place() = std::move(value);
    if (is_among_streams()) take_stream();
    return true;
  }

  bool open(Json::value_t type) {
    check_limit(open_.size() + 1, max_nesting, "levels of nesting");
    open_.push_back(&(place() = type));
    return true;
  }

  bool close() {
    open_.pop_back();
    if (is_among_streams()) take_stream();
    return true;
  }

  void take_stream() {
    kept_from_ = buffer_.bytes_read();
    if (stream_error_) return;
    try {
      add_stream(contents_.streams, name_, scratch_, contents_.warnings);
    } catch (const Error& error) {
      stream_error_ = error;
      if (!claims_our_format(document_) || !document_.contains("version")) return;
      check_header(document_);
      throw;
    }
  }

  const ByteSource& source_;
  SourceBuffer buffer_;
  Contents contents_;
  Json document_;
  Json scratch_;             // the stream that is being read, or a value that is skipped
  std::vector<Json*> open_;  // the containers around the next value
  std::string key_;
  std::string name_;             // of that stream
  std::uint64_t kept_from_ = 0;  // where the value that is held in memory began
  bool is_in_streams_ = false;
  bool is_skipping_ = false;
  std::optional<Error> stream_error_;
};

}  // namespace

std::optional<Contents> read_json(const ByteSource& source) {
  check_limit(source.size(), max_json_bytes, "bytes of JSON");
  return DocumentReader(source).read();
}

}  // namespace twistate

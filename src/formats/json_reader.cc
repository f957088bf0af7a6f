// Reads our JSON one stream at a time, so that memory holds snapshots and never all the text.
#include <istream>
#include <streambuf>

#include "formats/json_file.h"
#include "formats/json_objects.h"
#include "formats/limits.h"
#include "state/names.h"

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

// Keys come in any order, so whether the document is ours may show only at its end. Until then an
// error in a stream is kept, not thrown.
class DocumentReader {
 public:
  explicit DocumentReader(const ByteSource& source) : source_(source), buffer_(source) {}

  std::optional<Contents> read() {
    std::istream input(&buffer_);
    Json document;
    try {
      document = Json::parse(
          input,
          [this](int depth, Json::parse_event_t event, Json& value) {
            return keep(depth, event, value);
          },
          /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
      if (!is_claimed_ || !has_streams_) return std::nullopt;
      refuse_syntax(error);
    }
    const bool is_plain_checkpoint = !contents_.streams.empty() && contents_.warnings.empty();
    if (is_state_object(document)) {
      contents_.streams = {
          {std::string(default_stream), read_state_object(document, contents_.warnings)}};
      contents_.lone_state = true;
    } else if (is_claimed_ || (is_plain_checkpoint && !stream_error_)) {
      check_header(document);
      if (stream_error_) throw Error(*stream_error_);
      const Json& user = check_checkpoint(document, contents_.streams);
      if (!user.is_null()) contents_.user_json = user.dump();
    } else {
      return std::nullopt;
    }
    return std::move(contents_);
  }

 private:
  using Event = Json::parse_event_t;

  [[noreturn]] void refuse_syntax(const Json::exception& error) const {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    if (syntax != nullptr && syntax->byte > source_.size()) {
      fail(ErrorCode::invalid_format, "the JSON is cut short: it ends after ", source_.size(),
           " bytes");
    }
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);  // the library's code for the error
    fail(ErrorCode::invalid_format, "the JSON is damaged: ", printable(cause.substr(0, 300)));
  }

  bool keep(int depth, Event event, Json& value) {
    if (event == Event::object_start || event == Event::array_start) {
      check_limit(static_cast<std::size_t>(depth) + 1, max_nesting, "levels of nesting");
    }
    check_limit(buffer_.bytes_read() - kept_from_, max_text_bytes + (1 << 20),
                "bytes in one value");
    if (depth == 1) return keep_field(event, value);
    if (depth != 2 || field_ != "streams") return true;
    if (event == Event::key) name_ = value.get<std::string>();
    if (event == Event::key || event == Event::object_start || event == Event::array_start)
      return true;
    take_stream(value);
    return false;
  }

  bool keep_field(Event event, const Json& value) {
    if (event == Event::key) {
      field_ = value.get<std::string>();
      kept_from_ = buffer_.bytes_read();
      has_streams_ = has_streams_ || field_ == "streams";
      if (field_ == "streams" || field_ == "user" || is_state_key(field_)) return true;
      warn_of_unknown_key(field_, contents_.warnings);
      return false;
    }
    if (event == Event::value && field_ == "format") is_claimed_ = value == "twistate";
    if (event == Event::value && field_ == "version" && is_claimed_) {
      check_header(Json{{"version", value}});
      has_known_version_ = true;
    }
    return true;
  }

  void take_stream(const Json& object) {
    kept_from_ = buffer_.bytes_read();
    if (stream_error_) return;
    try {
      add_stream(contents_.streams, name_, object, contents_.warnings);
    } catch (const Error& error) {
      if (has_known_version_) throw;
      stream_error_ = error;
    }
  }

  const ByteSource& source_;
  SourceBuffer buffer_;
  Contents contents_;
  std::string field_;            // the key of the outer object that is being read
  std::string name_;             // and that of the stream
  std::uint64_t kept_from_ = 0;  // where the value that is held in memory began
  bool is_claimed_ = false;
  bool has_known_version_ = false;
  bool has_streams_ = false;
  std::optional<Error> stream_error_;
};

}  // namespace

std::optional<Contents> read_json(const ByteSource& source) {
  check_limit(source.size(), max_json_bytes, "bytes of JSON");
  return DocumentReader(source).read();
}

}  // namespace twistate

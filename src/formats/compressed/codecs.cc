#include "formats/compressed/codecs.h"

#include <new>

#include "base/damaged_data.h"
#include "formats/io/limits.h"

#ifndef TWISTATE_WITHOUT_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifndef TWISTATE_WITHOUT_BZIP2
#include <bzlib.h>
#endif
#ifndef TWISTATE_WITHOUT_LZMA
#include <lzma.h>
#endif

namespace twistate {
namespace {

// The three libraries name these fields alike. None writes to its input.
template <class Stream, class Step>
auto pump(Stream& stream, std::string_view& in, std::span<char>& out, const Step& step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<unsigned>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<unsigned>(out.size());
  const auto status = step();
  in.remove_prefix(in.size() - stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

[[maybe_unused, noreturn]] void damaged(std::string_view name,
                                        std::string_view cause = "it fails its checks") {
  throw DamagedData(ErrorCode::invalid_format, concat("the ", name, " data is damaged: ", cause));
}

[[maybe_unused, noreturn]] void lacking(std::string_view name, std::string_view library) {
  fail(ErrorCode::unsupported, "it is compressed with ", name,
       ", and this twistate was built without ", library, "; unpack it first");
}

std::unique_ptr<Decoder> start_zlib(std::string_view name) {
#ifdef TWISTATE_WITHOUT_ZLIB
  lacking(name, "zlib");
#else
  struct Zlib final : Decoder {
    explicit Zlib(std::string_view name) : name(name) {
      constexpr int gzip_header = 16;
      if (inflateInit2(&stream, MAX_WBITS + (name == "gzip" ? gzip_header : 0)) != Z_OK)
        throw std::bad_alloc();
    }
    ~Zlib() override { inflateEnd(&stream); }

    bool run(std::string_view& in, std::span<char>& out) override {
      const int status = pump(stream, in, out, [&] { return inflate(&stream, Z_NO_FLUSH); });
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
        damaged(name, stream.msg != nullptr ? stream.msg : zError(status));
      return status == Z_STREAM_END;
    }

    std::string_view name;
    z_stream stream{};
  };
  return std::make_unique<Zlib>(name);
#endif
}

std::unique_ptr<Decoder> start_bzip2([[maybe_unused]] std::string_view name) {
#ifdef TWISTATE_WITHOUT_BZIP2
  lacking(name, "libbz2");
#else
  struct Bzip2 final : Decoder {
    Bzip2() {
      if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
    }
    ~Bzip2() override { BZ2_bzDecompressEnd(&stream); }

    bool run(std::string_view& in, std::span<char>& out) override {
      const int status = pump(stream, in, out, [&] { return BZ2_bzDecompress(&stream); });
      if (status == BZ_MEM_ERROR) throw std::bad_alloc();
      if (status != BZ_OK && status != BZ_STREAM_END) damaged("bzip2");
      return status == BZ_STREAM_END;
    }

    bz_stream stream{};
  };
  return std::make_unique<Bzip2>();
#endif
}

std::unique_ptr<Decoder> start_lzma(std::string_view name) {
#ifdef TWISTATE_WITHOUT_LZMA
  lacking(name, "liblzma");
#else
  struct Lzma final : Decoder {
    explicit Lzma(std::string_view name) : name(name) {
      const lzma_ret status = name == "xz" ? lzma_stream_decoder(&stream, max_decoder_bytes, 0)
                                           : lzma_alone_decoder(&stream, max_decoder_bytes);
      if (status != LZMA_OK) throw std::bad_alloc();
    }
    ~Lzma() override { lzma_end(&stream); }

    bool run(std::string_view& in, std::span<char>& out) override {
      const lzma_ret status = pump(stream, in, out, [&] { return lzma_code(&stream, LZMA_RUN); });
      if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
      if (status == LZMA_MEMLIMIT_ERROR)
        check_limit(lzma_memusage(&stream), max_decoder_bytes, "bytes of memory to decompress it");
      if (status == LZMA_OPTIONS_ERROR)
        fail(ErrorCode::unsupported, "the ", name, " data has options that this liblzma lacks");
      if (status != LZMA_OK && status != LZMA_BUF_ERROR && status != LZMA_STREAM_END) damaged(name);
      return status == LZMA_STREAM_END;
    }

    std::string_view name;
    lzma_stream stream{};
  };
  return std::make_unique<Lzma>(name);
#endif
}

}  // namespace

std::unique_ptr<Decoder> start_decoder(std::string_view name) {
  if (name == "gzip" || name == "zlib") return start_zlib(name);
  return name == "bzip2" ? start_bzip2(name) : start_lzma(name);
}

}  // namespace twistate

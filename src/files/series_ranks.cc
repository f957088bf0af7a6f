#include "files/series_ranks.h"

#include <algorithm>
#include <exception>

#include "base/fail.h"

namespace twistate {
namespace {

using nlohmann::json;

void check_rank(const Ranks& ranks) {
  require(ranks.count >= 1 && ranks.count <= max_ranks, "the count of ranks must be from 1 to ",
          max_ranks, ", not ", ranks.count);
  require(ranks.rank >= 0 && ranks.rank < ranks.count, "the rank must be from 0 to ",
          ranks.count - 1, ", not ", ranks.rank);
}

std::vector<json> gather(const Ranks& ranks, const json& message) {
  struct Announcement {
    std::uint64_t rank;
    std::uint64_t bytes;
  };
  const auto count = static_cast<std::size_t>(ranks.count);
  std::vector<std::uint8_t> mine = json::to_cbor(message);
  const Announcement own{static_cast<std::uint64_t>(ranks.rank), mine.size()};
  std::vector<Announcement> announced(count);
  ranks.all_gather(&own, announced.data(), sizeof own);
  for (std::size_t rank = 0; rank < count; ++rank) {
    require(announced[rank].rank == rank && announced[rank].bytes != 0,
            "all_gather did not put the bytes of rank ", rank, " in its place");
    mine.resize(std::max(mine.size(), static_cast<std::size_t>(announced[rank].bytes)));
  }
  std::vector<char> all(count * mine.size());  // libc++ has no char_traits for unsigned bytes
  ranks.all_gather(mine.data(), all.data(), mine.size());
  std::vector<json> messages(count);
  for (std::size_t rank = 0; rank < count; ++rank) {
    const char* start = all.data() + rank * mine.size();
    messages[rank] = json::from_cbor(start, start + announced[rank].bytes);
  }
  return messages;
}

json describe(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return {{"code", error.code()}, {"message", error.what()}};
  } catch (const std::exception& error) {
    return {{"code", ErrorCode::io}, {"message", printable(error.what())}};
  } catch (...) {
    return {{"code", ErrorCode::io}, {"message", "it was stopped"}};
  }
}

}  // namespace

Rows Ranks::share(std::uint64_t rows) const {
  check_rank(*this);
  const auto parts = static_cast<std::uint64_t>(count);
  const auto part = static_cast<std::uint64_t>(rank);
  const auto start = [&](std::uint64_t i) { return rows / parts * i + rows % parts * i / parts; };
  return {start(part), start(part + 1) - start(part)};
}

void check_ranks(const Ranks& ranks) {
  check_rank(ranks);
  require(ranks.count == 1 || ranks.all_gather, "several ranks need an all_gather");
}

std::vector<json> on_every_rank(const Ranks& ranks, const std::function<json()>& work) {
  if (ranks.count == 1) return std::vector<json>(1, work());
  json message;
  std::exception_ptr failure;
  try {
    message["result"] = work();
  } catch (...) {
    failure = std::current_exception();
    if (!failure) throw;  // pthread_cancel
    message = describe(failure);
  }
  std::vector<json> all = gather(ranks, message);
  if (failure) std::rethrow_exception(failure);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].contains("code")) {
      fail(all[rank].at("code").get<ErrorCode>(), "rank ", rank, ": ",
           all[rank].at("message").get<std::string>());
    }
    all[rank] = json(std::move(all[rank].at("result")));
  }
  return all;
}

json on_first_rank(const Ranks& ranks, const std::function<json()>& work) {
  return on_every_rank(ranks, [&] { return ranks.rank == 0 ? work() : json(); }).front();
}

}  // namespace twistate

// Fills an array item by item. A large one is written past the cache, which saves fetching the
// bytes that are about to be replaced.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace twistate {

template <class T>
class BulkStore {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) % 8 == 0);

 public:
  BulkStore(T* items, std::uint64_t count)
      : items_(reinterpret_cast<char*>(items)), is_large_(count > (8 << 20) / sizeof(T)) {}
  BulkStore(const BulkStore&) = delete;
  BulkStore& operator=(const BulkStore&) = delete;

  ~BulkStore() {
#if defined(__x86_64__)
    _mm_sfence();  // or another thread might be handed the array before its bytes
#endif
  }

  void put(std::uint64_t index, const T& item) const {
    char* const to = items_ + index * sizeof(T);
    const char* const from = reinterpret_cast<const char*>(&item);
    is_large_ ? copy_past_cache(to, from) : void(std::memcpy(to, from, sizeof(T)));
  }

 private:
  static void copy_past_cache(char* to, const char* from) {
#if defined(__x86_64__)
    const auto copy_word = [&](std::size_t at) {
      long long word = 0;
      std::memcpy(&word, from + at, sizeof word);
      _mm_stream_si64(reinterpret_cast<long long*>(to + at), word);
    };
    std::size_t at = reinterpret_cast<std::uintptr_t>(to) % 16;
    if (at > 0) copy_word(0);
#pragma GCC unroll 4
    for (; at + 16 <= sizeof(T); at += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
    if (at < sizeof(T)) copy_word(at);
#else
    std::memcpy(to, from, sizeof(T));
#endif
  }

  char* items_;
  bool is_large_;
};

}  // namespace twistate

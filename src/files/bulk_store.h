// Fills an array item by item. A large one is written past the cache, which saves fetching the
// bytes that are about to be replaced.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace twistate {

template <class T>
class BulkStore {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) % 8 == 0 && sizeof(T) >= 32);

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
#if defined(__x86_64__)
    if (is_large_ && __builtin_cpu_supports("avx")) return copy_past_cache(to, from);
#endif
    std::memcpy(to, from, sizeof(T));
  }

 private:
#if defined(__x86_64__)
  [[gnu::target("avx")]] static void copy_past_cache(char* to, const char* from) {
    std::size_t at = 0;
    const auto copy_words_to = [&](std::size_t end) {
      for (long long word = 0; at < end; at += sizeof word) {
        std::memcpy(&word, from + at, sizeof word);
        _mm_stream_si64(reinterpret_cast<long long*>(to + at), word);
      }
    };
    copy_words_to(-reinterpret_cast<std::uintptr_t>(to) % 32);
    for (; at + 32 <= sizeof(T); at += 32) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + at)));
    }
    copy_words_to(sizeof(T));
  }
#endif

  char* items_;
  bool is_large_;
};

}  // namespace twistate

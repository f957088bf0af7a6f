// A program linked with -ffast-math makes the processor flush subnormal numbers to zero, in this
// library too. Samplers whose results could change turn that off while they run.
#pragma once

#include <cstdint>

namespace twistate {

class FloatControl {
 public:
  FloatControl() noexcept : saved_(read()) {
    if ((saved_ & flush_bits) != 0) write(saved_ & ~flush_bits);
  }
  ~FloatControl() {
    if ((saved_ & flush_bits) != 0) write(saved_);
  }
  FloatControl(const FloatControl&) = delete;
  FloatControl& operator=(const FloatControl&) = delete;

 private:
#if defined(__SSE2__)
  using Register = std::uint32_t;
  static constexpr Register flush_bits = 0x8040;  // FTZ and DAZ in MXCSR
  static Register read() noexcept { return __builtin_ia32_stmxcsr(); }
  static void write(Register value) noexcept { asm volatile("ldmxcsr %0" ::"m"(value) : "memory"); }
#elif defined(__aarch64__)
  using Register = std::uint64_t;
  static constexpr Register flush_bits = 1U << 24;  // FZ in FPCR
  static Register read() noexcept {
    Register value = 0;
    asm volatile("mrs %0, fpcr" : "=r"(value));
    return value;
  }
  static void write(Register value) noexcept {
    asm volatile("msr fpcr, %0" ::"r"(value) : "memory");
  }
#else
  using Register = std::uint32_t;
  static constexpr Register flush_bits = 0;
  static Register read() noexcept { return 0; }
  static void write(Register) noexcept {}
#endif

  Register saved_;
};

// Calls `work` through a pointer that the compiler cannot see through, so that none of its
// arithmetic is moved to before the mode is set or after it is put back.
template <class Work>
auto with_subnormals(const Work& work) {
  const FloatControl control;
  auto(*volatile call)(const Work&) = +[](const Work& inner) { return inner(); };
  return call(work);
}

}  // namespace twistate

/* What the headers ask of the compiler. */
#pragma once

/* Marks the symbols that the shared library exports. All others are hidden. */
#define TWISTATE_API __attribute__((visibility("default")))

/* Early C++20 modes give a date before 2020. */
#if defined(__cplusplus) && __cplusplus > 201703L
#define TWISTATE_CXX20 1
#else
#define TWISTATE_CXX20 0
#endif

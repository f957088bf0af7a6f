// The four engines over which every test here runs unchanged, as C++17 and as C++20.
#pragma once

#include <doctest/doctest.h>
#include <twistate/random.h>

#include <random>
#include <type_traits>

#define EVERY_ENGINE std::mt19937, std::mt19937_64, twistate::mt19937, twistate::mt19937_64

TYPE_TO_STRING(std::mt19937);
TYPE_TO_STRING(std::mt19937_64);
TYPE_TO_STRING(twistate::mt19937);
TYPE_TO_STRING(twistate::mt19937_64);

// The engine that Rng must behave as.
template <class Rng>
using Standard = std::conditional_t<Rng::word_size == 32, std::mt19937, std::mt19937_64>;

// Over several blocks.
template <class A, class B>
bool give_the_same(A&& a, B&& b) {
  for (int i = 0; i < 1500; ++i) {
    if (a() != b()) return false;
  }
  return true;
}

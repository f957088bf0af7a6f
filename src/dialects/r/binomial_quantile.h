// The binomial distribution's tail and its inverse, for sizes of 2^31 - 1 and more.
// `prob` and `tail` must be strictly between 0 and 1.
#pragma once

namespace twistate::r {

// P(X > count), to about 1e-14.
double upper_binomial_tail(double count, double size, double prob);

// R's qbinom(tail, size, prob, lower.tail = FALSE).
double upper_binomial_quantile(double tail, double size, double prob);

}  // namespace twistate::r

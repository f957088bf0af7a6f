// Written by tools/fit_coefficients.py. Polynomials list their lowest power first.
#pragma once

namespace twistate::kernel {

template <class Real>
struct Coefficients;

template <>
struct Coefficients<float> {
  // ln 2 in two parts; the first times any exponent is exact.
  static constexpr float ln2_high = 0x1.62e4p-1F;
  static constexpr float ln2_low = 0x1.7f7d1cp-20F;

  // ln((1 + s) / (1 - s)) = 2 s + s z log_series(z), with z = s^2.
  // Adds a relative error of at most 8.1e-10.
  static constexpr float log_series[] = {0x1.55557ap-1F, 0x1.995e98p-2F, 0x1.31e6bep-2F};

  // For p at least 2^-tail_bits from 0 and 1, with q = p - 1/2 and v = p (1 - p), the
  // normal quantile is q (root_two_pi + q^2 centre_top(v) / centre_bottom(v)).
  // Adds a relative error of at most 5.6e-8.
  static constexpr float centre_top[] = {0x1.61302ep-19F, 0x1.3833c4p-10F, 0x1.389118p-4F,
                                         0x1.db8cacp-1F, 0x1.abfc8p+0F};
  static constexpr float centre_bottom[] = {0x1.475ebap-23F, 0x1.b6610ep-14F, 0x1.552838p-7F,
                                            0x1.dc281ap-3F,  0x1.3183b8p+0F,  0x1p+0F};
  static constexpr float root_two_pi = 0x1.40d932p+1F;
  static constexpr int tail_bits = 7;
};

template <>
struct Coefficients<double> {
  // ln 2 in two parts; the first times any exponent is exact.
  static constexpr double ln2_high = 0x1.62e42fefa2p-1;
  static constexpr double ln2_low = 0x1.9ef35793c7673p-41;

  // ln((1 + s) / (1 - s)) = 2 s + s z log_series(z), with z = s^2.
  // Adds a relative error of at most 1.2e-18.
  static constexpr double log_series[] = {
      0x1.5555555555593p-1, 0x1.999999997fb08p-2, 0x1.249249421985fp-2, 0x1.c71c51e6a51e4p-3,
      0x1.74664669ee4d1p-3, 0x1.39a0ef6cd4308p-3, 0x1.2f0dc2237490ap-3};

  // For p at least 2^-tail_bits from 0 and 1, with q = p - 1/2 and v = p (1 - p), the
  // normal quantile is q (root_two_pi + q^2 centre_top(v) / centre_bottom(v)).
  // Adds a relative error of at most 2.9e-17.
  static constexpr double centre_top[] = {
      0x1.b813bf67e5b7cp-29, 0x1.2d26c6769be15p-19, 0x1.5a9abca49895ep-12,
      0x1.0adca97b3683dp-6,  0x1.436da329ad4aap-2,  0x1.42d4e6359b0adp+1,
      0x1.fe867976038a6p+2,  0x1.12f852cda37ap+3,   0x1.0709ab3ead9ccp+1};
  static constexpr double centre_bottom[] = {0x1.8d3f61640c058p-33, 0x1.7dc368b6e31ap-23,
                                             0x1.24102bd25a56ap-15, 0x1.2c6f9a9cdcb1p-9,
                                             0x1.f6dc990408d88p-5,  0x1.709b5ed3df916p-1,
                                             0x1.dba44577c3abep+1,  0x1.fc023f30cf72fp+2,
                                             0x1.7c4216474d49p+2,   0x1p+0};
  static constexpr double root_two_pi = 0x1.40d931ff62706p+1;
  static constexpr int tail_bits = 5;

  // For a tail probability t, with s = sqrt(-2 ln t) and z = s - tail_origin, the
  // quantile's size is s - (tail_gap + z tail_top(z) / tail_bottom(z)).
  // Adds a relative error of at most 2.0e-17.
  static constexpr double tail_top[] = {
      -0x1.6e5f91825f624p+17, -0x1.9823ffe288c91p+17, -0x1.6340316b29014p+16, -0x1.28ddf81e4558p+14,
      -0x1.d2243bbdfacdfp+10, -0x1.24747045d1dffp+6,  -0x1.88cf4229ad157p-1};
  static constexpr double tail_bottom[] = {
      0x1.0def411223d7cp+20, 0x1.73581bcf120d2p+20, 0x1.a04b0a15016c9p+19, 0x1.e26c1837e14c2p+17,
      0x1.2cd4df2d065fep+15, 0x1.7c861f37ece29p+11, 0x1.9cb1dd1883385p+6,  0x1p+0};
  static constexpr double tail_origin = 0x1.5p+1;
  static constexpr double tail_gap = 0x1.8aeeb233c513bp-1;

  // exp(r) = 1 + r + r^2 exp_series(r), for r within ln(2) / 2 of 0.
  // Adds a relative error of at most 3.6e-18.
  static constexpr double exp_series[] = {
      0x1.000000000000ap-1,  0x1.55555555554fap-3,  0x1.5555555550834p-5,  0x1.1111111127c0fp-7,
      0x1.6c16c18439b16p-10, 0x1.a01a012a69e1ap-13, 0x1.a01999e2734f2p-16, 0x1.71df24e9e5b3cp-19,
      0x1.28ad99721e4c5p-22, 0x1.ad8070cabf352p-26};
};

}  // namespace twistate::kernel

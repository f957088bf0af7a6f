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
  // The weighted relative error of the fit is 8.2e-10.
  static constexpr float log_series[] = {0x1.55557ap-1F, 0x1.995ecep-2F, 0x1.31e1f4p-2F};

  // For p at least 2^-tail_bits from 0 and 1, with q = p - 1/2 and v = p (1 - p), the
  // normal quantile is 4 q + 4 q (centre_offset + q^2 centre_top(v) / centre_bottom(v)).
  // The weighted relative error of the fit is 7.3e-8.
  static constexpr float centre_top[] = {0x1.5a310ap-21F, 0x1.2f0f1ap-12F, 0x1.2f2c32p-6F,
                                         0x1.d19b5ep-3F, 0x1.aa8c74p-2F};
  static constexpr float centre_bottom[] = {0x1.4165bep-23F, 0x1.aa2bcp-14F, 0x1.4abf06p-7F,
                                            0x1.cff2f2p-3F,  0x1.2d0c46p+0F, 0x1p+0F};
  static constexpr float centre_offset = -0x1.7e4d9cp-2F;
  static constexpr int tail_bits = 7;
};

template <>
struct Coefficients<double> {
  // ln 2 in two parts; the first times any exponent is exact.
  static constexpr double ln2_high = 0x1.62e42fefa2p-1;
  static constexpr double ln2_low = 0x1.9ef35793c7673p-41;

  // ln((1 + s) / (1 - s)) = 2 s + s z log_series(z), with z = s^2.
  // The weighted relative error of the fit is 1.2e-18.
  static constexpr double log_series[] = {
      0x1.5555555555593p-1, 0x1.999999997fa54p-2, 0x1.2492494221ce8p-2, 0x1.c71c51e0c8b59p-3,
      0x1.7466477d77a31p-3, 0x1.39a0d6177de2dp-3, 0x1.2f0eae3240722p-3};

  // For p at least 2^-tail_bits from 0 and 1, with q = p - 1/2 and v = p (1 - p), the
  // normal quantile is q (centre_offset + q^2 centre_top(v) / centre_bottom(v)).
  // The weighted relative error of the fit is 4.4e-17.
  static constexpr double centre_top[] = {
      0x1.6ebabdc3878cap-29, 0x1.013711f3325bep-19, 0x1.2f4753809fb0ep-12,
      0x1.de377a93ff3bp-7,   0x1.28956486a52dcp-2,  0x1.2ec5d0edb0c3dp+1,
      0x1.e95227a229a2dp+2,  0x1.0d1b5a69381afp+3,  0x1.069e3a0b6e8ddp+1};
  static constexpr double centre_bottom[] = {0x1.4a1fbd0463c85p-33, 0x1.44a46fa5b95b7p-23,
                                             0x1.fc1a2be8a4742p-16, 0x1.0b31d0a6009dbp-9,
                                             0x1.c8fbf702ff463p-5,  0x1.560c8b225b1ffp-1,
                                             0x1.c253dd9f60289p+1,  0x1.ea4c1c5dfd53ep+2,
                                             0x1.75c2b5d4688dcp+2,  0x1p+0};
  static constexpr double centre_offset = 0x1.40d931ff62706p+1;
  static constexpr int tail_bits = 5;

  // For a tail probability t, with s = sqrt(-2 ln t) and z = s - tail_origin, the
  // quantile's size is s - (tail_gap + z tail_top(z) / tail_bottom(z)).
  // The weighted relative error of the fit is 2.0e-17.
  static constexpr double tail_top[] = {-0x1.6e5b9635b2482p+17, -0x1.98209af7f91c3p+17,
                                        -0x1.633e87596aa75p+16, -0x1.28ddabbba8c16p+14,
                                        -0x1.d224d69c2f26bp+10, -0x1.2474e5afb9ca4p+6,
                                        -0x1.88cf43afe404ep-1};
  static constexpr double tail_bottom[] = {
      0x1.0dec5213a727ap+20, 0x1.7354d717dc2ddp+20, 0x1.a04888f8c9e92p+19, 0x1.e26aabb4f81ep+17,
      0x1.2cd4cbba05e65p+15, 0x1.7c86a4ba564c9p+11, 0x1.9cb2784244632p+6,  0x1p+0};
  static constexpr double tail_origin = 0x1.5p+1;
  static constexpr double tail_gap = 0x1.8aeeb233c513bp-1;

  // exp(r) = 1 + r + r^2 exp_series(r), for r within ln(2) / 2 of 0.
  // The weighted relative error of the fit is 3.7e-18.
  static constexpr double exp_series[] = {
      0x1.000000000000ap-1,  0x1.55555555555p-3,    0x1.55555555506a5p-5,  0x1.111111112637fp-7,
      0x1.6c16c1847e851p-10, 0x1.a01a01327d483p-13, 0x1.a019994696b97p-16, 0x1.71df1346aa3ecp-19,
      0x1.28ae15fca2e02p-22, 0x1.ad9bdba984735p-26};

  // For r within 1/2 of 0, with z = r^2: sin(pi r / 2) = r + r sine_series(z).
  // The weighted relative error of the fit is 3.2e-17.
  static constexpr double sine_series[] = {
      0x1.243f6a8885a31p-1,  -0x1.4abbce625be79p-1,  0x1.466bc6775bfe5p-4, -0x1.32d2cce5e660fp-8,
      0x1.5078325b8dcfbp-13, -0x1.e3027361f91e7p-19, 0x1.e491b108ccc7fp-25};

  // cos(pi r / 2) = 1 + z cosine_series(z).
  // The weighted relative error of the fit is 3.7e-19.
  static constexpr double cosine_series[] = {
      -0x1.3bd3cc9be45dep+0,  0x1.03c1f081b5a64p-2,  -0x1.55d3c7e3c2b34p-6, 0x1.e1f5067ac7bd7p-11,
      -0x1.a6d1e683b7ff2p-16, 0x1.f9c81aee495dcp-22, -0x1.b140300f1f9bfp-28};

  // For r within 1/2 of 0, with z = r^2:
  // (2^r - 1) / (2^r + 1) = r exp2_top(z) / exp2_bottom(z).
  // The weighted relative error of the fit is 3.7e-17.
  static constexpr double exp2_top[] = {0x1.7a770c59e0479p+10, 0x1.433a0564c1e8fp+4,
                                        0x1.7a60fe7f2b626p-6};
  static constexpr double exp2_bottom[] = {0x1.11013b6561f24p+12, 0x1.d25af6de3da14p+7, 0x1p+0};

  // log2((1 + s) / (1 - s)) = s log2_series(z), with z = s^2.
  // The weighted relative error of the fit is 4.6e-17.
  static constexpr double log2_series[] = {
      0x1.71547652b8307p+1, 0x1.ec709dc3957cbp-1, 0x1.2776c51e3050fp-1, 0x1.a6174fa27e9a6p-2,
      0x1.48512e5172ae3p-2, 0x1.0b8ec563b7d42p-2, 0x1.f4dd1865a63c2p-3};
};

}  // namespace twistate::kernel

! MT19937 and MT19937-64 for Fortran 2008, over the C API. Compile this file with your program, and
! link twistate. docs/fortran.md is its manual.
!
! A call that fails draws nothing. With `stat` it sets that to a twistate_error_ code and `errmsg`
! to the cause; without, it prints the cause and stops.
module twistate
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  public :: uniform_distribution, log_uniform_distribution, normal_distribution
  public :: exponential_distribution, gamma_distribution, beta_distribution
  public :: uniform_int_distribution, poisson_distribution, binomial_distribution
  public :: lognormal_distribution, truncated_normal_distribution, weibull_distribution
  public :: chi_squared_distribution, student_t_distribution
  public :: geometric_distribution, negative_binomial_distribution

  integer, parameter, public :: twistate_error_invalid_argument = 1, twistate_error_invalid_state = 2, &
    twistate_error_invalid_format = 3, twistate_error_unsupported = 4, twistate_error_not_found = 5, &
    twistate_error_io = 6, twistate_error_limit_exceeded = 7, twistate_error_would_lose_data = 8, &
    twistate_error_out_of_memory = 100, twistate_error_unexpected = 101

  ! The length of the array of to_bytes.
  integer, parameter, public :: twistate_portable_size = 2552

  integer, parameter :: i32 = c_int32_t, i64 = c_int64_t, f32 = c_float, f64 = c_double
  integer, parameter :: state_length = 315  ! of a twistate_state or twistate_state64, in 8 bytes

  ! An engine is a value: assignment copies it, and nothing has to be freed.
  type, abstract, public :: twistate_any_engine
    private
    integer(i64), allocatable :: bytes(:)  ! the C API's engine, once it is seeded
  contains
    generic :: seed => seed_i32, seed_i64
    procedure :: seed_from_key, seed_keyed, seed_from_os
    generic :: draw => draw_f32_0, draw_f32_1, draw_f32_2, draw_f32_3, draw_f64_0, draw_f64_1, &
      draw_f64_2, draw_f64_3, draw_i32_0, draw_i32_1, draw_i32_2, draw_i32_3, draw_i64_0, &
      draw_i64_1, draw_i64_2, draw_i64_3
    generic :: advance => advance_i32, advance_i64, advance_text
    generic :: jump_to_substream => jump_to_substream_i32, jump_to_substream_i64
    procedure :: save, load, to_bytes, from_bytes, fingerprint
    procedure, private :: seed_i32, seed_i64, advance_i32, advance_i64, advance_text
    procedure, private :: jump_to_substream_i32, jump_to_substream_i64
    procedure, private :: draw_f32_0, draw_f32_1, draw_f32_2, draw_f32_3, draw_f64_0, draw_f64_1, &
      draw_f64_2, draw_f64_3, draw_i32_0, draw_i32_1, draw_i32_2, draw_i32_3, draw_i64_0, &
      draw_i64_1, draw_i64_2, draw_i64_3
  end type

  type, extends(twistate_any_engine), public :: twistate_engine  ! MT19937
  end type

  type, extends(twistate_any_engine), public :: twistate_engine64  ! MT19937-64
  end type

  enum, bind(c)
    enumerator :: uniform, log_uniform, normal, exponential, gamma_law, beta
    enumerator :: lognormal, truncated_normal, weibull, chi_squared, student_t
    enumerator :: words, uniform_int, poisson, binomial, geometric, negative_binomial
  end enum

  type, public :: twistate_real_distribution
    private
    integer(c_int) :: law = uniform
    real(f64) :: a = 0, b = 1, low = 0, high = 0
  end type

  type, public :: twistate_integer_distribution
    private
    integer(c_int) :: law = words
    integer(i64) :: low = 0, high = 0  ! no value lies outside these
    real(f64) :: a = 0, b = 0
  end type

  interface uniform_int_distribution
    module procedure uniform_int_i32, uniform_int_i64
  end interface

  interface binomial_distribution
    module procedure binomial_i32, binomial_i64
  end interface

  include 'c_api.inc'

contains

  include 'errors.inc'
  include 'engines.inc'
  include 'distributions.inc'
  include 'draws.inc'

end module

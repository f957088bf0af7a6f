! The part of the C API that the module calls. Signed integers carry the bits of unsigned ones.

abstract interface
  integer(c_int) function c_create(handle, seed) bind(c)
    import
    type(c_ptr), intent(out) :: handle
    integer(i64), value :: seed
  end function
  integer(c_int) function c_from_key(handle, key, count) bind(c)
    import
    type(c_ptr), intent(out) :: handle
    type(c_ptr), value :: key
    integer(c_size_t), value :: count
  end function
  integer(c_int) function c_keyed(handle, seed, ids, count) bind(c)
    import
    type(c_ptr), intent(out) :: handle
    integer(i64), value :: seed
    integer(i64), intent(in) :: ids(*)
    integer(c_size_t), value :: count
  end function
  integer(c_int) function c_from_os(handle) bind(c)
    import
    type(c_ptr), intent(out) :: handle
  end function
  integer(c_int) function c_from_state(handle, state) bind(c)
    import
    type(c_ptr), intent(out) :: handle
    integer(i64), intent(in) :: state(*)
  end function
  integer(c_int) function c_substream(handle, rng, index) bind(c)
    import
    type(c_ptr), intent(out) :: handle
    integer(i64), intent(in) :: rng(*)
    integer(i64), value :: index
  end function
  integer(c_size_t) function c_size() bind(c)
    import
  end function
  subroutine c_destroy(handle) bind(c)
    import
    type(c_ptr), value :: handle
  end subroutine
  integer(c_int) function c_snapshot(rng, state) bind(c)
    import
    integer(i64), intent(in) :: rng(*)
    integer(i64), intent(out) :: state(*)
  end function
  integer(c_int) function c_fingerprint(state, text) bind(c)
    import
    integer(i64), intent(in) :: state(*)
    character(kind=c_char), intent(out) :: text(*)
  end function
  integer(c_int) function c_advance(rng, distance) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    character(kind=c_char), intent(in) :: distance(*)
  end function
  integer(c_int) function c_step(rng, words) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    integer(i64), value :: words
  end function
  integer(c_int) function c_file(path, state, option) bind(c)
    import
    character(kind=c_char), intent(in) :: path(*), option(*)
    integer(i64) :: state(*)
  end function
  integer(c_int) function c_to_bytes(state, bytes) bind(c)
    import
    integer(i64), intent(in) :: state(*)
    integer(c_int8_t), intent(inout) :: bytes(*)
  end function
  integer(c_int) function c_from_bytes(bytes, count, state) bind(c)
    import
    integer(c_int8_t), intent(in) :: bytes(*)
    integer(c_size_t), value :: count
    integer(i64), intent(out) :: state(*)
  end function
  integer(c_int) function c_one_f64_f64(rng, out, a, b) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    real(f64), intent(inout) :: out
    real(f64), value :: a, b
  end function
  integer(c_int) function c_fill(rng, out, count, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_f32(rng, out, count, a, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    real(f32), value :: a
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_f64(rng, out, count, a, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    real(f64), value :: a
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_f32_f32(rng, out, count, a, b, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    real(f32), value :: a, b
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_f64_f64(rng, out, count, a, b, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    real(f64), value :: a, b
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_four_f64(rng, out, count, a, b, c, d, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    real(f64), value :: a, b, c, d
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_i32_i32(rng, out, count, a, b, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    integer(i32), value :: a, b
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_i64_i64(rng, out, count, a, b, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    integer(i64), value :: a, b
    integer(c_int), value :: threads
  end function
  integer(c_int) function c_fill_i64_f64(rng, out, count, a, b, threads) bind(c)
    import
    integer(i64), intent(inout) :: rng(*)
    type(c_ptr), value :: out
    integer(c_size_t), value :: count
    integer(i64), value :: a
    real(f64), value :: b
    integer(c_int), value :: threads
  end function
end interface

procedure(c_create), bind(c) :: twistate_engine_create, twistate_engine64_create
procedure(c_from_key), bind(c) :: twistate_engine_from_key, twistate_engine64_from_key
procedure(c_keyed), bind(c) :: twistate_engine_keyed, twistate_engine64_keyed
procedure(c_from_os), bind(c) :: twistate_engine_from_os, twistate_engine64_from_os
procedure(c_from_state), bind(c) :: twistate_engine_from_state, twistate_engine64_from_state
procedure(c_substream), bind(c) :: twistate_engine_substream, twistate_engine64_substream
procedure(c_size), bind(c) :: twistate_engine_size, twistate_engine64_size
procedure(c_destroy), bind(c) :: twistate_engine_destroy, twistate_engine64_destroy
procedure(c_snapshot), bind(c) :: twistate_snapshot, twistate_snapshot64
procedure(c_fingerprint), bind(c) :: twistate_fingerprint, twistate_fingerprint64
procedure(c_advance), bind(c) :: twistate_advance, twistate_advance64
procedure(c_step), bind(c) :: twistate_discard, twistate_discard64, &
  twistate_rewind, twistate_rewind64
procedure(c_file), bind(c) :: twistate_save, twistate_save64, &
  twistate_save_allow_loss, twistate_save_allow_loss64, &
  twistate_load, twistate_load64
procedure(c_to_bytes), bind(c) :: twistate_to_bytes, twistate_to_bytes64
procedure(c_from_bytes), bind(c) :: twistate_from_bytes, twistate_from_bytes64
procedure(c_one_f64_f64), bind(c) :: twistate_uniform_f64, twistate_uniform64_f64, &
  twistate_normal_f64, twistate_normal64_f64
procedure(c_fill), bind(c) :: twistate_fill_words, twistate_fill_words64
procedure(c_fill_f32), bind(c) :: twistate_fill_exponential_f32, twistate_fill_exponential64_f32
procedure(c_fill_f64), bind(c) :: twistate_fill_exponential_f64, twistate_fill_exponential64_f64, &
  twistate_fill_poisson, twistate_fill_poisson64, &
  twistate_fill_chi_squared, twistate_fill_chi_squared64, &
  twistate_fill_student_t, twistate_fill_student_t64, &
  twistate_fill_geometric, twistate_fill_geometric64
procedure(c_fill_f32_f32), bind(c) :: twistate_fill_uniform_f32, twistate_fill_uniform64_f32, &
  twistate_fill_log_uniform_f32, twistate_fill_log_uniform64_f32, &
  twistate_fill_normal_f32, twistate_fill_normal64_f32
procedure(c_fill_f64_f64), bind(c) :: twistate_fill_uniform_f64, twistate_fill_uniform64_f64, &
  twistate_fill_log_uniform_f64, twistate_fill_log_uniform64_f64, &
  twistate_fill_normal_f64, twistate_fill_normal64_f64, &
  twistate_fill_gamma, twistate_fill_gamma64, &
  twistate_fill_beta, twistate_fill_beta64, &
  twistate_fill_lognormal, twistate_fill_lognormal64, &
  twistate_fill_weibull, twistate_fill_weibull64, &
  twistate_fill_negative_binomial, twistate_fill_negative_binomial64
procedure(c_fill_four_f64), bind(c) :: twistate_fill_truncated_normal, twistate_fill_truncated_normal64
procedure(c_fill_i32_i32), bind(c) :: &
  twistate_fill_integers_inclusive_i32, twistate_fill_integers_inclusive64_i32
procedure(c_fill_i64_i64), bind(c) :: &
  twistate_fill_integers_inclusive_i64, twistate_fill_integers_inclusive64_i64
procedure(c_fill_i64_f64), bind(c) :: twistate_fill_binomial, twistate_fill_binomial64

interface
  type(c_ptr) function twistate_last_error() bind(c)
    import
  end function
  integer(c_size_t) function strlen(text) bind(c)
    import
    type(c_ptr), value :: text
  end function
end interface

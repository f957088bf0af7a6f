! The distributions, and the call of the C API that fills an array from each.

! On [low, high).
pure type(twistate_real_distribution) function uniform_distribution(low, high) result(made)
  real(f64), intent(in) :: low, high
  made = twistate_real_distribution(uniform, low, high)
end function

! On [low, high), with a uniform logarithm.
pure type(twistate_real_distribution) function log_uniform_distribution(low, high) result(made)
  real(f64), intent(in) :: low, high
  made = twistate_real_distribution(log_uniform, low, high)
end function

pure type(twistate_real_distribution) function normal_distribution(mean, stddev) result(made)
  real(f64), intent(in) :: mean, stddev
  made = twistate_real_distribution(normal, mean, stddev)
end function

! With mean 1 / rate.
pure type(twistate_real_distribution) function exponential_distribution(rate) result(made)
  real(f64), intent(in) :: rate
  made = twistate_real_distribution(exponential, rate)
end function

! With mean shape * scale.
pure type(twistate_real_distribution) function gamma_distribution(shape, scale) result(made)
  real(f64), intent(in) :: shape, scale
  made = twistate_real_distribution(gamma_law, shape, scale)
end function

pure type(twistate_real_distribution) function beta_distribution(a, b) result(made)
  real(f64), intent(in) :: a, b
  made = twistate_real_distribution(beta, a, b)
end function

! With a normal logarithm of that mean and stddev.
pure type(twistate_real_distribution) function lognormal_distribution(mean, stddev) result(made)
  real(f64), intent(in) :: mean, stddev
  made = twistate_real_distribution(lognormal, mean, stddev)
end function

pure type(twistate_real_distribution) function truncated_normal_distribution(low, high, mean, stddev) result(made)
  real(f64), intent(in) :: low, high, mean, stddev
  made = twistate_real_distribution(truncated_normal, mean, stddev, low, high)
end function

pure type(twistate_real_distribution) function weibull_distribution(shape, scale) result(made)
  real(f64), intent(in) :: shape, scale
  made = twistate_real_distribution(weibull, shape, scale)
end function

pure type(twistate_real_distribution) function chi_squared_distribution(degrees) result(made)
  real(f64), intent(in) :: degrees
  made = twistate_real_distribution(chi_squared, degrees)
end function

pure type(twistate_real_distribution) function student_t_distribution(degrees) result(made)
  real(f64), intent(in) :: degrees
  made = twistate_real_distribution(student_t, degrees)
end function

! From low to high, both included.
pure type(twistate_integer_distribution) function uniform_int_i32(low, high) result(made)
  integer(i32), intent(in) :: low, high
  made = twistate_integer_distribution(uniform_int, low, high)
end function

pure type(twistate_integer_distribution) function uniform_int_i64(low, high) result(made)
  integer(i64), intent(in) :: low, high
  made = twistate_integer_distribution(uniform_int, low, high)
end function

pure type(twistate_integer_distribution) function binomial_i32(trials, p) result(made)
  integer(i32), intent(in) :: trials
  real(f64), intent(in) :: p
  made = twistate_integer_distribution(binomial, 0, trials, p)
end function

pure type(twistate_integer_distribution) function binomial_i64(trials, p) result(made)
  integer(i64), intent(in) :: trials
  real(f64), intent(in) :: p
  made = twistate_integer_distribution(binomial, 0, trials, p)
end function

pure type(twistate_integer_distribution) function poisson_distribution(mean) result(made)
  real(f64), intent(in) :: mean
  made = twistate_integer_distribution(poisson, 0, merge(2_i64**53, 2_i64**30, mean > 1e9_f64), mean)
end function

! Failures before the first success.
pure type(twistate_integer_distribution) function geometric_distribution(p) result(made)
  real(f64), intent(in) :: p
  made = twistate_integer_distribution(geometric, 0, merge(2_i64**62, 2_i64**30, p > 0 .and. p < 1e-7_f64), p)
end function

! Failures before that many successes.
pure type(twistate_integer_distribution) function negative_binomial_distribution(successes, p) result(made)
  real(f64), intent(in) :: successes, p
  made = twistate_integer_distribution(negative_binomial, 0, 2_i64**30, successes, p)
  if (p > 0 .and. (2 * successes + 100) * (1 - p) > 1e9_f64 * p) made%high = 2_i64**53
end function

pure integer(c_int) function c_threads(threads)
  integer, intent(in), optional :: threads
  c_threads = 1
  if (present(threads)) c_threads = int(threads, c_int)
end function

subroutine fill_f64(rng, x, count, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(c_size_t), intent(in) :: count
  real(f64), intent(inout), target :: x(count)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(twistate_real_distribution) :: d
  type(c_ptr) :: out
  procedure(c_fill_f64), pointer :: of_one
  procedure(c_fill_f64_f64), pointer :: of_two
  procedure(c_fill_four_f64), pointer :: of_four
  if (.not. can_fill(rng, threads, stat, errmsg)) return
  if (present(distribution)) d = distribution
  out = c_null_ptr
  if (count > 0) out = c_loc(x)
  nullify (of_one, of_two, of_four)
  select case (d%law)
  case (uniform)
    of_two => twistate_fill_uniform_f64
    if (is_wide(rng)) of_two => twistate_fill_uniform64_f64
  case (log_uniform)
    of_two => twistate_fill_log_uniform_f64
    if (is_wide(rng)) of_two => twistate_fill_log_uniform64_f64
  case (normal)
    of_two => twistate_fill_normal_f64
    if (is_wide(rng)) of_two => twistate_fill_normal64_f64
  case (gamma_law)
    of_two => twistate_fill_gamma
    if (is_wide(rng)) of_two => twistate_fill_gamma64
  case (beta)
    of_two => twistate_fill_beta
    if (is_wide(rng)) of_two => twistate_fill_beta64
  case (lognormal)
    of_two => twistate_fill_lognormal
    if (is_wide(rng)) of_two => twistate_fill_lognormal64
  case (weibull)
    of_two => twistate_fill_weibull
    if (is_wide(rng)) of_two => twistate_fill_weibull64
  case (chi_squared)
    of_one => twistate_fill_chi_squared
    if (is_wide(rng)) of_one => twistate_fill_chi_squared64
  case (student_t)
    of_one => twistate_fill_student_t
    if (is_wide(rng)) of_one => twistate_fill_student_t64
  case (truncated_normal)
    of_four => twistate_fill_truncated_normal
    if (is_wide(rng)) of_four => twistate_fill_truncated_normal64
  case default
    of_one => twistate_fill_exponential_f64
    if (is_wide(rng)) of_one => twistate_fill_exponential64_f64
  end select
  if (associated(of_one)) then
    call report(of_one(rng%bytes, out, count, d%a, c_threads(threads)), stat, errmsg)
  else if (associated(of_two)) then
    call report(of_two(rng%bytes, out, count, d%a, d%b, c_threads(threads)), stat, errmsg)
  else
    call report(of_four(rng%bytes, out, count, d%low, d%high, d%a, d%b, c_threads(threads)), stat, errmsg)
  end if
end subroutine

subroutine fill_f32(rng, x, count, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(c_size_t), intent(in) :: count
  real(f32), intent(inout), target :: x(count)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(twistate_real_distribution) :: d
  type(c_ptr) :: out
  procedure(c_fill_f32), pointer :: of_one
  procedure(c_fill_f32_f32), pointer :: of_two
  real(f32) :: a, b
  if (.not. can_fill(rng, threads, stat, errmsg)) return
  if (present(distribution)) d = distribution
  out = c_null_ptr
  if (count > 0) out = c_loc(x)
  a = real(d%a, f32)
  b = real(d%b, f32)
  select case (d%law)
  case (uniform)
    of_two => twistate_fill_uniform_f32
    if (is_wide(rng)) of_two => twistate_fill_uniform64_f32
  case (log_uniform)
    of_two => twistate_fill_log_uniform_f32
    if (is_wide(rng)) of_two => twistate_fill_log_uniform64_f32
  case (normal)
    of_two => twistate_fill_normal_f32
    if (is_wide(rng)) of_two => twistate_fill_normal64_f32
  case (exponential)
    of_one => twistate_fill_exponential_f32
    if (is_wide(rng)) of_one => twistate_fill_exponential64_f32
    call report(of_one(rng%bytes, out, count, a, c_threads(threads)), stat, errmsg)
    return
  case default
    call refuse("'x' must be real64 for this distribution", stat, errmsg)
    return
  end select
  call report(of_two(rng%bytes, out, count, a, b, c_threads(threads)), stat, errmsg)
end subroutine

subroutine fill_i64(rng, x, count, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(c_size_t), intent(in) :: count
  integer(i64), intent(inout), target :: x(count)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(twistate_integer_distribution) :: d
  type(c_ptr) :: out
  procedure(c_fill_i64_i64), pointer :: of_range
  procedure(c_fill_f64), pointer :: of_one
  procedure(c_fill_f64_f64), pointer :: of_two
  procedure(c_fill_i64_f64), pointer :: of_trials
  if (.not. can_fill(rng, threads, stat, errmsg)) return
  if (present(distribution)) d = distribution
  out = c_null_ptr
  if (count > 0) out = c_loc(x)
  select case (d%law)
  case (words)
    if (is_wide(rng)) then
      call report(twistate_fill_words64(rng%bytes, out, count, c_threads(threads)), stat, errmsg)
      return
    end if
    ! A range of 2^32 numbers gives the words themselves.
    call report(twistate_fill_integers_inclusive_i64(rng%bytes, out, count, 0_i64, 2_i64**32 - 1, &
                                                     c_threads(threads)), stat, errmsg)
  case (uniform_int)
    of_range => twistate_fill_integers_inclusive_i64
    if (is_wide(rng)) of_range => twistate_fill_integers_inclusive64_i64
    call report(of_range(rng%bytes, out, count, d%low, d%high, c_threads(threads)), stat, errmsg)
  case (poisson)
    of_one => twistate_fill_poisson
    if (is_wide(rng)) of_one => twistate_fill_poisson64
    call report(of_one(rng%bytes, out, count, d%a, c_threads(threads)), stat, errmsg)
  case (geometric)
    of_one => twistate_fill_geometric
    if (is_wide(rng)) of_one => twistate_fill_geometric64
    call report(of_one(rng%bytes, out, count, d%a, c_threads(threads)), stat, errmsg)
  case (negative_binomial)
    of_two => twistate_fill_negative_binomial
    if (is_wide(rng)) of_two => twistate_fill_negative_binomial64
    call report(of_two(rng%bytes, out, count, d%a, d%b, c_threads(threads)), stat, errmsg)
  case default
    of_trials => twistate_fill_binomial
    if (is_wide(rng)) of_trials => twistate_fill_binomial64
    call report(of_trials(rng%bytes, out, count, d%high, d%a, c_threads(threads)), stat, errmsg)
  end select
end subroutine

subroutine fill_i32(rng, x, count, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(c_size_t), intent(in) :: count
  integer(i32), intent(inout), target :: x(count)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(twistate_integer_distribution) :: d
  type(c_ptr) :: out
  procedure(c_fill_i32_i32), pointer :: of_range
  integer(i64), allocatable :: counts(:)
  if (.not. can_fill(rng, threads, stat, errmsg)) return
  if (present(distribution)) d = distribution
  out = c_null_ptr
  if (count > 0) out = c_loc(x)
  if (d%law == words .and. .not. is_wide(rng)) then
    call report(twistate_fill_words(rng%bytes, out, count, c_threads(threads)), stat, errmsg)
  else if (d%law == words .or. min(d%low, d%high) < -2_i64**31 .or. max(d%low, d%high) >= 2_i64**31) then
    call refuse("'x' must be int64 to hold these values", stat, errmsg)
  else if (d%law == uniform_int) then
    of_range => twistate_fill_integers_inclusive_i32
    if (is_wide(rng)) of_range => twistate_fill_integers_inclusive64_i32
    call report(of_range(rng%bytes, out, count, int(d%low, i32), int(d%high, i32), &
                         c_threads(threads)), stat, errmsg)
  else
    allocate (counts(count))
    call fill_i64(rng, counts, count, d, threads, stat, errmsg)
    if (succeeded(stat)) x = int(counts, i32)
  end if
end subroutine

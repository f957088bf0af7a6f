! `draw` for each kind and rank. Fortran 2008 has no argument of any rank, so each is spelled out.

subroutine draw_f32_0(rng, x, distribution, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f32), intent(inout) :: x
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  real(f32) :: one(1)
  call fill_f32(rng, one, 1_c_size_t, distribution, stat=stat, errmsg=errmsg)
  if (succeeded(stat)) x = one(1)
end subroutine

subroutine draw_f32_1(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f32), intent(inout) :: x(:)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_f32(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_f32_2(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f32), intent(inout) :: x(:, :)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_f32(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_f32_3(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f32), intent(inout) :: x(:, :, :)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_f32(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_f64_0(rng, x, distribution, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f64), intent(inout) :: x
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(twistate_real_distribution) :: d
  procedure(c_one_f64_f64), pointer :: single
  real(f64) :: one(1)
  if (present(distribution)) d = distribution
  ! These two are the inner loop of many programs, and a fill of one value costs more.
  if (allocated(rng%bytes) .and. (d%law == uniform .or. d%law == normal)) then
    if (d%law == uniform) then
      single => twistate_uniform_f64
      if (is_wide(rng)) single => twistate_uniform64_f64
    else
      single => twistate_normal_f64
      if (is_wide(rng)) single => twistate_normal64_f64
    end if
    call report(single(rng%bytes, x, d%a, d%b), stat, errmsg)
    return
  end if
  call fill_f64(rng, one, 1_c_size_t, distribution, stat=stat, errmsg=errmsg)
  if (succeeded(stat)) x = one(1)
end subroutine

subroutine draw_f64_1(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f64), intent(inout) :: x(:)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_f64(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_f64_2(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f64), intent(inout) :: x(:, :)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_f64(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_f64_3(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  real(f64), intent(inout) :: x(:, :, :)
  type(twistate_real_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_f64(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_i32_0(rng, x, distribution, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(inout) :: x
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i32) :: one(1)
  call fill_i32(rng, one, 1_c_size_t, distribution, stat=stat, errmsg=errmsg)
  if (succeeded(stat)) x = one(1)
end subroutine

subroutine draw_i32_1(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(inout) :: x(:)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_i32(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_i32_2(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(inout) :: x(:, :)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_i32(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_i32_3(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(inout) :: x(:, :, :)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_i32(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_i64_0(rng, x, distribution, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(inout) :: x
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64) :: one(1)
  call fill_i64(rng, one, 1_c_size_t, distribution, stat=stat, errmsg=errmsg)
  if (succeeded(stat)) x = one(1)
end subroutine

subroutine draw_i64_1(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(inout) :: x(:)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_i64(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_i64_2(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(inout) :: x(:, :)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_i64(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

subroutine draw_i64_3(rng, x, distribution, threads, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(inout) :: x(:, :, :)
  type(twistate_integer_distribution), intent(in), optional :: distribution
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fill_i64(rng, x, size(x, kind=c_size_t), distribution, threads, stat, errmsg)
end subroutine

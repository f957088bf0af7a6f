! Failures, as stat and errmsg or else as a stop.

subroutine fail(status, cause, stat, errmsg)
  integer, intent(in) :: status
  character(*), intent(in) :: cause
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  if (.not. present(stat)) then
    write (error_unit, '(2a)') 'twistate: ', cause
    flush (error_unit)
    error stop 2
  end if
  stat = status
  if (present(errmsg)) errmsg = cause
end subroutine

subroutine refuse(cause, stat, errmsg)
  character(*), intent(in) :: cause
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fail(twistate_error_invalid_argument, cause, stat, errmsg)
end subroutine

! Passes on the status of a call of the C API.
subroutine report(status, stat, errmsg)
  integer(c_int), intent(in) :: status
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  character(kind=c_char), pointer :: cause(:)
  if (present(stat)) stat = 0
  if (status == 0) return
  call c_f_pointer(twistate_last_error(), cause, [strlen(twistate_last_error())])
  call fail(int(status), transfer(cause, repeat(' ', size(cause))), stat, errmsg)
end subroutine

! Without `stat`, a call that returns has succeeded.
pure logical function succeeded(stat)
  integer, intent(in), optional :: stat
  succeeded = .true.
  if (present(stat)) succeeded = stat == 0
end function

logical function is_seeded(rng, stat, errmsg)
  class(twistate_any_engine), intent(in) :: rng
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  is_seeded = allocated(rng%bytes)
  if (is_seeded) return
  call fail(twistate_error_invalid_state, 'the engine was never seeded or loaded', stat, errmsg)
end function

logical function can_fill(rng, threads, stat, errmsg)
  class(twistate_any_engine), intent(in) :: rng
  integer, intent(in), optional :: threads
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  can_fill = c_threads(threads) >= 0
  if (can_fill) then
    can_fill = is_seeded(rng, stat, errmsg)
  else
    call refuse("'threads' is negative", stat, errmsg)
  end if
end function

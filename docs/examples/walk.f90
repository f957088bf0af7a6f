! A random walk in Fortran that is saved half way, and then finished twice: straight on, and from
! the file. Both must end at the same point.
!
!   walk_fortran STATE_FILE

! The part of twistate/c_api.h that the walk needs. Other functions follow the same pattern.
module twistate
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  ! Fortran has no unsigned integers: signed ones of the same width carry the same bits.
  type, bind(c) :: twistate_state
    integer(c_int64_t) :: seed
    integer(c_int32_t) :: left
    integer(c_int8_t) :: seeded
    integer(c_int32_t) :: next
    integer(c_int32_t) :: state(624)
  end type

  interface
    integer(c_int) function twistate_engine_create(rng, seed) bind(c)
      import
      type(c_ptr), intent(out) :: rng
      integer(c_int64_t), value :: seed
    end function

    integer(c_int) function twistate_engine_from_state(rng, state) bind(c)
      import
      type(c_ptr), intent(out) :: rng
      type(twistate_state), intent(in) :: state
    end function

    subroutine twistate_engine_destroy(rng) bind(c)
      import
      type(c_ptr), value :: rng
    end subroutine

    integer(c_int) function twistate_fill_normal_f64(rng, out, count, mean, stddev, threads) bind(c)
      import
      type(c_ptr), value :: rng
      real(c_double), intent(out) :: out(*)
      integer(c_size_t), value :: count
      real(c_double), value :: mean, stddev
      integer(c_int), value :: threads
    end function

    integer(c_int) function twistate_snapshot(rng, state) bind(c)
      import
      type(c_ptr), value :: rng
      type(twistate_state), intent(out) :: state
    end function

    integer(c_int) function twistate_save(path, state, format) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*), format(*)
      type(twistate_state), intent(in) :: state
    end function

    integer(c_int) function twistate_load(path, state, stream) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*), stream(*)
      type(twistate_state), intent(out) :: state
    end function

    type(c_ptr) function twistate_last_error() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer :: message(:)
    if (status == 0) return
    call c_f_pointer(twistate_last_error(), message, [strlen(twistate_last_error())])
    write (error_unit, '(*(a))') message
    stop 2
  end subroutine

end module

program walk_fortran
  use twistate
  implicit none
  character(4096) :: path
  type(c_ptr) :: rng
  type(twistate_state) :: saved, loaded
  real(c_double) :: half_way, unbroken, resumed

  if (command_argument_count() /= 1) error stop 'usage: walk_fortran STATE_FILE'
  call get_command_argument(1, path)

  call check(twistate_engine_create(rng, 42_c_int64_t))
  half_way = walk(0.0_c_double)
  call check(twistate_snapshot(rng, saved))
  call check(twistate_save(trim(path)//c_null_char, saved, 'json'//c_null_char))
  unbroken = walk(half_way)
  call twistate_engine_destroy(rng)

  call check(twistate_load(trim(path)//c_null_char, loaded, c_null_char))
  call check(twistate_engine_from_state(rng, loaded))
  resumed = walk(half_way)
  call twistate_engine_destroy(rng)

  print '(a, f0.12)', 'unbroken ', unbroken, 'resumed  ', resumed
  if (transfer(resumed, 0_c_int64_t) /= transfer(unbroken, 0_c_int64_t)) error stop 1
  ! 1000 normal doubles take 2000 words: three blocks of 624, and 128 more.
  if (loaded%seed /= 42 .or. loaded%next /= 128) error stop 1

contains

  real(c_double) function walk(start)
    real(c_double), intent(in) :: start
    real(c_double) :: kicks(1000)
    call check(twistate_fill_normal_f64(rng, kicks, size(kicks, kind=c_size_t), &
                                        0.0_c_double, 1.0_c_double, 1_c_int))
    walk = start + sum(kicks)
  end function

end program

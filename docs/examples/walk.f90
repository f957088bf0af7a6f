! A random walk in Fortran that is saved half way, and then finished twice: straight on, and from
! the file. Both must end at the same point.
!
!   walk_fortran STATE_FILE
program walk_fortran
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use twistate
  implicit none
  character(4096) :: path
  type(twistate_engine) :: rng, loaded
  real(real64) :: half_way, unbroken, resumed

  if (command_argument_count() /= 1) error stop 'usage: walk_fortran STATE_FILE'
  call get_command_argument(1, path)

  call rng%seed(42)
  half_way = 0
  call walk(rng, half_way)
  call rng%save(path)
  unbroken = half_way
  call walk(rng, unbroken)

  call loaded%load(path)
  resumed = half_way
  call walk(loaded, resumed)

  print '(a, f0.12)', 'unbroken ', unbroken, 'resumed  ', resumed
  if (transfer(resumed, 0_int64) /= transfer(unbroken, 0_int64)) error stop 1

contains

  subroutine walk(engine, position)
    type(twistate_engine), intent(inout) :: engine
    real(real64), intent(inout) :: position
    real(real64) :: kicks(1000)
    call engine%draw(kicks, normal_distribution(0.0_real64, 1.0_real64))
    position = position + sum(kicks)
  end subroutine

end program

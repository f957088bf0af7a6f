! The Fortran module on both engines.
!
!   fortran_test SCRATCH_FILE
!   fortran_test stop           must stop with an error
program fortran_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env
  use twistate
  implicit none

  integer, parameter :: n = 1000
  interface
    subroutine standard_words(wide, seed, skipped, out) bind(c)
      import
      logical(c_bool), value :: wide
      integer(c_int64_t), value :: seed, skipped
      integer(c_int64_t), intent(out) :: out(n)
    end subroutine
    subroutine cxx_samples(wide, name, out) bind(c)
      import
      logical(c_bool), value :: wide
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(out) :: out(n)
    end subroutine
  end interface

  character(4096) :: path
  character(300) :: message
  integer :: stat
  logical(c_bool) :: wide
  type(twistate_engine) :: rng32, other32
  type(twistate_engine64) :: rng64, other64

  call get_command_argument(1, path)
  if (path == 'stop') then
    call rng32%load('absent.json')
    stop
  end if

  wide = .false.
  call test_engine(rng32, other32, other64)
  wide = .true.
  call test_engine(rng64, other64, other32)
  call test_narrow_words_and_assignment()
  call test_the_reference_keys()

contains

  subroutine check(condition, label)
    logical, intent(in) :: condition
    character(*), intent(in) :: label
    if (condition) return
    print *, 'FAILED: ', label, ', wide: ', wide, ', last message: ', trim(message)
    error stop 1
  end subroutine

  subroutine check_failure(expected, fragment)
    integer, intent(in) :: expected
    character(*), intent(in) :: fragment
    call check(stat == expected .and. index(message, fragment) > 0, fragment)
  end subroutine

  function words(seed, skipped)
    integer, intent(in) :: seed, skipped
    integer(int64) :: words(n)
    call standard_words(wide, int(seed, int64), int(skipped, int64), words)
  end function

  function samples(name)
    character(*), intent(in) :: name
    real(real64) :: samples(n)
    call cxx_samples(wide, name//c_null_char, samples)
  end function

  subroutine check_words(rng, expected, label)
    class(twistate_any_engine), intent(inout) :: rng
    integer(int64), intent(in) :: expected(n)
    character(*), intent(in) :: label
    integer(int64) :: x(n)
    call rng%draw(x(1))
    call rng%draw(x(2:))
    call check(all(x == expected), label)
  end subroutine

  subroutine test_engine(rng, other, other_engine)
    class(twistate_any_engine), intent(inout) :: rng, other, other_engine
    real(real64) :: x
    call rng%draw(x, stat=stat, errmsg=message)
    call check_failure(twistate_error_invalid_state, 'never seeded')
    call check(rng%fingerprint() == '', 'no fingerprint')
    call test_seeds_and_jumps(rng, other)
    call test_distributions(rng)
    call test_refusals(rng)
    call test_files(rng, other, other_engine)
  end subroutine

  subroutine test_seeds_and_jumps(rng, other)
    class(twistate_any_engine), intent(inout) :: rng, other
    real(real64) :: x, expected(n)
    call rng%seed(42)
    call check_words(rng, words(42, 0), 'seed')
    call rng%seed(-1_int64)
    call rng%advance(3000000)
    call rng%advance(-1000_int64)
    call check_words(rng, words(-1, 2999000), 'advance')
    call rng%seed(5)
    call rng%jump_to_substream(2)
    call rng%advance('77-2^129   ')
    call check_words(rng, words(5, 77), 'back from a substream')

    call rng%seed(7)
    call rng%jump_to_substream(3_int64)
    call rng%draw(x)
    expected = samples('substream')
    call check(x == expected(1), 'substream')
    call rng%seed_keyed(7_int64, [1_int64, 2_int64**40])
    call rng%draw(x)
    expected = samples('keyed')
    call check(x == expected(1), 'keyed')
    call rng%seed_from_os()
    call other%seed_from_os()
    call check(rng%fingerprint() /= other%fingerprint(), 'from the operating system')
  end subroutine

  ! A scalar and an array of each rank, one with a stride, take the values in turn.
  subroutine check_reals(rng, name, distribution)
    class(twistate_any_engine), intent(inout) :: rng
    character(*), intent(in) :: name
    type(twistate_real_distribution), intent(in), optional :: distribution
    real(real64) :: x0, x1(2, 99), x2(20, 5), x3(8, 10, 10)
    real(real32) :: y0, y1(2, 99), y2(20, 5), y3(8, 10, 10)
    call rng%seed(7)
    call rng%draw(x0, distribution)
    call rng%draw(x1(1, :), distribution)
    call rng%draw(x1(1, 1:0), distribution)
    call rng%draw(x2, distribution)
    call rng%draw(x3, distribution, threads=2)
    call check(all([x0, x1(1, :), x2, x3] == samples(name)), name)
    if (name /= 'unit' .and. index(name, 'uniform') == 0 .and. name /= 'normal' .and. name /= 'exponential') return
    call rng%seed(7)
    call rng%draw(y0, distribution)
    call rng%draw(y1(1, :), distribution)
    call rng%draw(y2, distribution)
    call rng%draw(y3, distribution, threads=0)
    call check(all(real([y0, y1(1, :), y2, y3], real64) == samples(name//'32')), name//'32')
  end subroutine

  subroutine check_integers(rng, name, distribution)
    class(twistate_any_engine), intent(inout) :: rng
    character(*), intent(in) :: name
    type(twistate_integer_distribution), intent(in) :: distribution
    integer(int32) :: i0, i1(49), i2(10, 5), i3(4, 10, 10)
    integer(int64) :: j0, j1(49), j2(10, 5), j3(4, 10, 10)
    call rng%seed(7)
    call rng%draw(i0, distribution)
    call rng%draw(i1, distribution)
    call rng%draw(i2, distribution)
    call rng%draw(i3, distribution)
    call rng%draw(j0, distribution)
    call rng%draw(j1, distribution)
    call rng%draw(j2, distribution)
    call rng%draw(j3, distribution)
    call check(all([int([i0, i1, i2, i3], int64), j0, j1, j2, j3] == int(samples(name), int64)), name)
  end subroutine

  subroutine test_distributions(rng)
    class(twistate_any_engine), intent(inout) :: rng
    call check_reals(rng, 'unit')
    call check_reals(rng, 'uniform', uniform_distribution(0.5d0, 3d0))
    call check_reals(rng, 'log_uniform', log_uniform_distribution(0.5d0, 3d0))
    call check_reals(rng, 'normal', normal_distribution(0.5d0, 3d0))
    call check_reals(rng, 'exponential', exponential_distribution(3d0))
    call check_reals(rng, 'gamma', gamma_distribution(0.5d0, 3d0))
    call check_reals(rng, 'beta', beta_distribution(0.5d0, 3d0))
    call check_reals(rng, 'lognormal', lognormal_distribution(0.5d0, 3d0))
    call check_reals(rng, 'truncated_normal', truncated_normal_distribution(-1d0, 2d0, 0.5d0, 3d0))
    call check_reals(rng, 'weibull', weibull_distribution(0.5d0, 3d0))
    call check_reals(rng, 'chi_squared', chi_squared_distribution(3d0))
    call check_reals(rng, 'student_t', student_t_distribution(3d0))
    call check_integers(rng, 'uniform_int', uniform_int_distribution(-2, 6))
    call check_integers(rng, 'poisson', poisson_distribution(30d0))
    call check_integers(rng, 'binomial', binomial_distribution(100, 0.25d0))
    call check_integers(rng, 'geometric', geometric_distribution(0.25d0))
    call check_integers(rng, 'negative_binomial', negative_binomial_distribution(3.5d0, 0.25d0))
  end subroutine

  subroutine test_refusals(rng)
    class(twistate_any_engine), intent(inout) :: rng
    integer, parameter :: invalid = twistate_error_invalid_argument
    real(real64) :: x(3)
    real(real32) :: y
    integer(int32) :: i
    x = 5
    y = 5
    i = 5
    call rng%seed(1)
    call rng%draw(x, normal_distribution(0d0, -1d0), stat=stat, errmsg=message)
    call check_failure(invalid, 'stddev')
    call rng%draw(x(1), uniform_distribution(1d0, 0d0), stat, message)
    call check_failure(invalid, 'low')
    call rng%draw(x, threads=-1, stat=stat, errmsg=message)
    call check_failure(invalid, 'threads')
    call rng%draw(y, gamma_distribution(1d0, 1d0), stat, message)
    call check_failure(invalid, 'real64')
    call rng%draw(i, uniform_int_distribution(0_int64, 2_int64**31), stat, message)
    call check_failure(invalid, 'int64')
    call rng%draw(i, poisson_distribution(3d9), stat, message)
    call check_failure(invalid, 'int64')
    call rng%draw(i, binomial_distribution(2_int64**40, 0.5d0), stat, message)
    call check_failure(invalid, 'int64')
    call rng%draw(i, geometric_distribution(1d-9), stat, message)
    call check_failure(invalid, 'int64')
    call rng%draw(i, negative_binomial_distribution(3d9, 0.5d0), stat, message)
    call check_failure(invalid, 'int64')
    call rng%draw(i, poisson_distribution(-1d0), stat, message)
    call check_failure(invalid, 'mean')
    call rng%advance('far', stat, message)
    call check_failure(invalid, 'far')
    call rng%jump_to_substream(-1, stat, message)
    call check_failure(invalid, 'index')
    call rng%seed_from_key([integer(int64) ::], stat, message)
    call check_failure(invalid, 'key')
    call check(all(x == 5) .and. y == 5 .and. i == 5, 'outputs after failures')
    call check_words(rng, words(1, 0), 'words after failures')
    call rng%draw(x, stat=stat)
    call check(stat == 0, 'stat after a success')
  end subroutine

  subroutine test_files(rng, other, other_engine)
    class(twistate_any_engine), intent(inout) :: rng, other, other_engine
    integer(int8) :: bytes(twistate_portable_size)
    integer :: unit
    call rng%seed(9)
    call rng%advance(700)
    open (newunit=unit, file=path, access='stream', status='replace')
    write (unit) 'PK', 3_int8, 4_int8, 'a damaged model'
    close (unit)
    call rng%save(path, allow_loss=.false., stat=stat)
    call check(stat == twistate_error_would_lose_data, 'the guard')
    call rng%save(path, 'libstdc++', .true.)
    call other%load(path)
    call check(other%fingerprint() == rng%fingerprint(), 'fingerprints')
    call check_words(other, words(9, 700), 'text')
    call rng%save(path)
    call other%load(path, stream='default')
    call other%load(trim(path)//'.absent', stat=stat, errmsg=message)
    call check_failure(twistate_error_not_found, '.absent')
    call check_words(other, words(9, 700), 'JSON')
    call other_engine%load(path, stat=stat, errmsg=message)
    call check_failure(twistate_error_unsupported, '64')

    call rng%to_bytes(bytes)
    call other%from_bytes(bytes)
    call other%from_bytes(bytes(2:), stat)
    call check(stat == twistate_error_invalid_format, 'too few bytes')
    call check_words(other, words(9, 700), 'bytes')
  end subroutine

  subroutine test_narrow_words_and_assignment()
    type(twistate_engine) :: copies(2)
    integer(int32) :: x(n)
    wide = .false.
    call rng32%seed(3)
    copies = rng32
    call copies(1)%draw(x)
    call check(all(modulo(int(x, int64), 2_int64**32) == words(3, 0)), 'words as int32')
    call check_words(copies(2), words(3, 0), 'a copy')
    call check_words(rng32, words(3, 0), 'the original')
    call rng64%draw(x, stat=stat, errmsg=message)
    call check_failure(twistate_error_invalid_argument, 'int64')
  end subroutine

  ! The first outputs in mt19937ar.out and mt19937-64.out, which the engines' authors publish.
  subroutine test_the_reference_keys()
    integer(int64) :: word
    call rng32%seed_from_key([integer(int64) :: 291, 564, 837, 1110])
    call rng32%draw(word)
    call check(word == 1067595299, 'init_by_array')
    call rng64%seed_from_key([integer(int64) :: 74565, 144470, 214375, 284280])
    call rng64%draw(word)
    call check(word == 7266447313870364031_int64, 'init_by_array64')
  end subroutine

end program

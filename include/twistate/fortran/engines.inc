! Seeding, jumps and files.

pure logical function is_wide(rng)
  class(twistate_any_engine), intent(in) :: rng
  select type (rng)
  type is (twistate_engine)  ! quicker to tell than a class
    is_wide = .false.
  type is (twistate_engine64)
    is_wide = .true.
  class default
    is_wide = extends_type_of(rng, twistate_engine64())
  end select
end function

pure function c_text(text)
  character(*), intent(in), optional :: text
  character(:, c_char), allocatable :: c_text
  c_text = c_null_char
  if (present(text)) c_text = trim(text)//c_null_char
end function

! Takes over the new engine of a call that returned `status`.
subroutine adopt(rng, handle, status, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  type(c_ptr), intent(in) :: handle
  integer(c_int), intent(in) :: status
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64), pointer :: bytes(:)
  call report(status, stat, errmsg)
  if (status /= 0) return
  if (is_wide(rng)) then
    call c_f_pointer(handle, bytes, [twistate_engine64_size()/8])
    rng%bytes = bytes
    call twistate_engine64_destroy(handle)
  else
    call c_f_pointer(handle, bytes, [twistate_engine_size()/8])
    rng%bytes = bytes
    call twistate_engine_destroy(handle)
  end if
end subroutine

! Continues from the state of a call that returned `loaded`.
subroutine restore(rng, state, loaded, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(in) :: state(state_length)
  integer(c_int), intent(in) :: loaded
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_ptr) :: handle
  integer(c_int) :: status
  call report(loaded, stat, errmsg)
  if (loaded /= 0) return
  if (is_wide(rng)) then
    status = twistate_engine64_from_state(handle, state)
  else
    status = twistate_engine_from_state(handle, state)
  end if
  call adopt(rng, handle, status, stat, errmsg)
end subroutine

logical function took_snapshot(rng, state, stat, errmsg)
  class(twistate_any_engine), intent(in) :: rng
  integer(i64), intent(out) :: state(state_length)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(c_int) :: status
  took_snapshot = is_seeded(rng, stat, errmsg)
  if (.not. took_snapshot) return
  if (is_wide(rng)) then
    status = twistate_snapshot64(rng%bytes, state)
  else
    status = twistate_snapshot(rng%bytes, state)
  end if
  call report(status, stat, errmsg)
  took_snapshot = status == 0
end function

! The words of std::mt19937(seed) or std::mt19937_64(seed).
subroutine seed_i64(rng, seed, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(in) :: seed
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_ptr) :: handle
  integer(c_int) :: status
  if (is_wide(rng)) then
    status = twistate_engine64_create(handle, seed)
  else
    status = twistate_engine_create(handle, seed)
  end if
  call adopt(rng, handle, status, stat, errmsg)
end subroutine

subroutine seed_i32(rng, seed, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(in) :: seed
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call seed_i64(rng, int(seed, i64), stat, errmsg)
end subroutine

! The reference init_by_array. MT19937 takes the low 32 bits of each number.
subroutine seed_from_key(rng, key, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(in) :: key(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64), target :: wide(size(key) + 1)  ! never empty, as c_loc requires
  integer(i32), target :: narrow(size(key) + 1)
  type(c_ptr) :: handle
  integer(c_int) :: status
  if (is_wide(rng)) then
    wide = [key, 0_i64]
    status = twistate_engine64_from_key(handle, c_loc(wide), size(key, kind=c_size_t))
  else
    narrow = int(shifta(shiftl([key, 0_i64], 32), 32), i32)
    status = twistate_engine_from_key(handle, c_loc(narrow), size(key, kind=c_size_t))
  end if
  call adopt(rng, handle, status, stat, errmsg)
end subroutine

! One stream for each (seed, ids).
subroutine seed_keyed(rng, seed, ids, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(in) :: seed, ids(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_ptr) :: handle
  integer(c_int) :: status
  if (is_wide(rng)) then
    status = twistate_engine64_keyed(handle, seed, ids, size(ids, kind=c_size_t))
  else
    status = twistate_engine_keyed(handle, seed, ids, size(ids, kind=c_size_t))
  end if
  call adopt(rng, handle, status, stat, errmsg)
end subroutine

subroutine seed_from_os(rng, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_ptr) :: handle
  integer(c_int) :: status
  if (is_wide(rng)) then
    status = twistate_engine64_from_os(handle)
  else
    status = twistate_engine_from_os(handle)
  end if
  call adopt(rng, handle, status, stat, errmsg)
end subroutine

! Goes back if `words` is negative.
subroutine advance_i64(rng, words, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(in) :: words
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  procedure(c_step), pointer :: step
  if (.not. is_seeded(rng, stat, errmsg)) return
  if (words >= 0) then
    step => twistate_discard
    if (is_wide(rng)) step => twistate_discard64
  else
    step => twistate_rewind
    if (is_wide(rng)) step => twistate_rewind64
  end if
  call report(step(rng%bytes, abs(words)), stat, errmsg)
end subroutine

subroutine advance_i32(rng, words, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(in) :: words
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call advance_i64(rng, int(words, i64), stat, errmsg)
end subroutine

! A distance of any size, such as '1e30' or '-3*2^128'.
subroutine advance_text(rng, words, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  character(*), intent(in) :: words
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(c_int) :: status
  if (.not. is_seeded(rng, stat, errmsg)) return
  if (is_wide(rng)) then
    status = twistate_advance64(rng%bytes, c_text(words))
  else
    status = twistate_advance(rng%bytes, c_text(words))
  end if
  call report(status, stat, errmsg)
end subroutine

! Moves this engine index * 2^128 words ahead.
subroutine jump_to_substream_i64(rng, index, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i64), intent(in) :: index
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_ptr) :: handle
  integer(c_int) :: status
  if (.not. is_seeded(rng, stat, errmsg)) return
  if (index < 0) then
    call refuse("'index' is negative", stat, errmsg)
    return
  end if
  if (is_wide(rng)) then
    status = twistate_engine64_substream(handle, rng%bytes, index)
  else
    status = twistate_engine_substream(handle, rng%bytes, index)
  end if
  call adopt(rng, handle, status, stat, errmsg)
end subroutine

subroutine jump_to_substream_i32(rng, index, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(i32), intent(in) :: index
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call jump_to_substream_i64(rng, int(index, i64), stat, errmsg)
end subroutine

! Replaces the file whole or not at all, with JSON unless `format` names another. A file that
! holds more than states is refused without `allow_loss`.
subroutine save(rng, path, format, allow_loss, stat, errmsg)
  class(twistate_any_engine), intent(in) :: rng
  character(*), intent(in) :: path
  character(*), intent(in), optional :: format
  logical, intent(in), optional :: allow_loss
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64) :: state(state_length)
  procedure(c_file), pointer :: write_file
  if (.not. took_snapshot(rng, state, stat, errmsg)) return
  write_file => twistate_save
  if (is_wide(rng)) write_file => twistate_save64
  if (present(allow_loss)) then
    if (allow_loss) write_file => twistate_save_allow_loss
    if (allow_loss .and. is_wide(rng)) write_file => twistate_save_allow_loss64
  end if
  call report(write_file(c_text(path), state, c_text(format)), stat, errmsg)
end subroutine

! Reads any known format: the named stream, or else the file's only one.
subroutine load(rng, path, stream, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  character(*), intent(in) :: path
  character(*), intent(in), optional :: stream
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64) :: state(state_length)
  integer(c_int) :: status
  if (is_wide(rng)) then
    status = twistate_load64(c_text(path), state, c_text(stream))
  else
    status = twistate_load(c_text(path), state, c_text(stream))
  end if
  call restore(rng, state, status, stat, errmsg)
end subroutine

! Checksummed and the same on every machine, for your own restart files and MPI messages.
subroutine to_bytes(rng, bytes, stat, errmsg)
  class(twistate_any_engine), intent(in) :: rng
  integer(c_int8_t), intent(inout) :: bytes(twistate_portable_size)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64) :: state(state_length)
  integer(c_int) :: status
  if (.not. took_snapshot(rng, state, stat, errmsg)) return
  if (is_wide(rng)) then
    status = twistate_to_bytes64(state, bytes)
  else
    status = twistate_to_bytes(state, bytes)
  end if
  call report(status, stat, errmsg)
end subroutine

subroutine from_bytes(rng, bytes, stat, errmsg)
  class(twistate_any_engine), intent(inout) :: rng
  integer(c_int8_t), intent(in) :: bytes(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(i64) :: state(state_length)
  integer(c_int) :: status
  if (is_wide(rng)) then
    status = twistate_from_bytes64(bytes, size(bytes, kind=c_size_t), state)
  else
    status = twistate_from_bytes(bytes, size(bytes, kind=c_size_t), state)
  end if
  call restore(rng, state, status, stat, errmsg)
end subroutine

! Names the stream's position, as the twistate command does. Blank until the engine is seeded.
character(16) function fingerprint(rng)
  class(twistate_any_engine), intent(in) :: rng
  integer(i64) :: state(state_length)
  character(17, c_char) :: text
  integer(c_int) :: status
  integer :: stat
  fingerprint = ''
  if (.not. took_snapshot(rng, state, stat)) return
  if (is_wide(rng)) then
    status = twistate_fingerprint64(state, text)
  else
    status = twistate_fingerprint(state, text)
  end if
  call report(status)
  fingerprint = text(:16)
end function

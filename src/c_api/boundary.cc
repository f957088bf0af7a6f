#include "c_api/boundary.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <string>

namespace twistate::c_api {
namespace {

static_assert(TWISTATE_PORTABLE_SIZE == portable_size);

thread_local std::string message_text;
thread_local const char* last_message = "";

twistate_status status_of(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) {
    return static_cast<twistate_status>(ours->code());
  }
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? TWISTATE_ERROR_OUT_OF_MEMORY
                                                                : TWISTATE_ERROR_UNEXPECTED;
}

template <class AnyState, class CState>
AnyState from_c(const CState* state, const char* name) {
  static_assert(sizeof(CState) == sizeof(AnyState));
  static_assert(offsetof(CState, left) == offsetof(AnyState, left));
  static_assert(offsetof(CState, seeded) == offsetof(AnyState, seeded));
  static_assert(offsetof(CState, next) == offsetof(AnyState, next));
  static_assert(offsetof(CState, state) == offsetof(AnyState, state));
  if (given(state, name)->seeded > 1) {
    throw Error(ErrorCode::invalid_state,
                "'seeded' is " + std::to_string(state->seeded) + ", but it must be 1");
  }
  AnyState result{state->seed, state->left, state->seeded == 1, state->next, {}};
  std::ranges::copy(state->state, result.state.begin());
  validate(result);
  return result;
}

template <class AnyState, class CState>
void to_c(const AnyState& state, CState* out) {
  std::memset(given(out, "state"), 0, sizeof *out);
  out->seed = state.seed;
  out->left = state.left;
  out->seeded = state.seeded ? 1 : 0;
  out->next = state.next;
  std::ranges::copy(state.state, out->state);
}

}  // namespace

twistate_status report(const std::exception& error) noexcept {
  const twistate_status status = status_of(error);
  last_message = twistate_status_text(status);
  if (status == TWISTATE_ERROR_OUT_OF_MEMORY) return status;
  try {
    message_text = error.what();
    last_message = message_text.c_str();
  } catch (const std::bad_alloc&) {
    return status;  // with the fixed phrase
  }
  return status;
}

void refuse(const char* name, const char* cause) {
  throw Error(ErrorCode::invalid_argument, "'" + std::string(name) + "' " + cause);
}

State read_state(const twistate_state* state, const char* name) {
  return from_c<State>(state, name);
}

State64 read_state(const twistate_state64* state, const char* name) {
  return from_c<State64>(state, name);
}

void write_state(const State& state, twistate_state* out) { to_c(state, out); }

void write_state(const State64& state, twistate_state64* out) { to_c(state, out); }

}  // namespace twistate::c_api

const char* twistate_last_error() { return twistate::c_api::last_message; }

const char* twistate_status_text(twistate_status status) {
  switch (status) {
    case TWISTATE_OK:
      return "success";
    case TWISTATE_ERROR_INVALID_ARGUMENT:
      return "invalid argument";
    case TWISTATE_ERROR_INVALID_STATE:
      return "invalid state";
    case TWISTATE_ERROR_INVALID_FORMAT:
      return "invalid format";
    case TWISTATE_ERROR_UNSUPPORTED:
      return "unsupported";
    case TWISTATE_ERROR_NOT_FOUND:
      return "not found";
    case TWISTATE_ERROR_IO:
      return "input or output error";
    case TWISTATE_ERROR_LIMIT_EXCEEDED:
      return "limit exceeded";
    case TWISTATE_ERROR_WOULD_LOSE_DATA:
      return "would lose data";
    case TWISTATE_ERROR_OUT_OF_MEMORY:
      return "out of memory";
    case TWISTATE_ERROR_UNEXPECTED:
      return "unexpected error";
    default:
      return "unknown status";
  }
}

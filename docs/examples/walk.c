/* A random walk in C that is checkpointed half way, and then finished twice: straight on, and from
 * the file. Both must end at the same point.
 *
 *   walk_c CHECKPOINT */
#include <stdio.h>
#include <stdlib.h>
#include <twistate/c_api.h>

enum { steps = 1000 };

static void check(twistate_status status) {
  if (status == TWISTATE_OK) return;
  fprintf(stderr, "%s: %s\n", twistate_status_text(status), twistate_last_error());
  exit(2);
}

static double walk(twistate_engine* rng, double position) {
  double kicks[steps];
  check(twistate_fill_normal_f64(rng, kicks, steps, 0.0, 1.0, 1));
  for (int i = 0; i < steps; ++i) position += kicks[i];
  return position;
}

static void save(const char* path, const twistate_engine* rng, double position) {
  twistate_state state;
  twistate_checkpoint* checkpoint;
  char json[32];
  snprintf(json, sizeof json, "%.17g", position);
  check(twistate_snapshot(rng, &state));
  check(twistate_checkpoint_create(&checkpoint));
  check(twistate_checkpoint_set_stream(checkpoint, "walk", &state));
  check(twistate_checkpoint_set_user_json(checkpoint, json));
  check(twistate_checkpoint_save(checkpoint, path));
  twistate_checkpoint_destroy(checkpoint);
}

static twistate_engine* load(const char* path, double* position) {
  twistate_state state;
  twistate_checkpoint* checkpoint;
  twistate_engine* rng;
  const char* json;
  check(twistate_checkpoint_load(&checkpoint, path));
  check(twistate_checkpoint_stream(checkpoint, "walk", &state));
  check(twistate_checkpoint_user_json(checkpoint, &json));
  *position = strtod(json, NULL);
  twistate_checkpoint_destroy(checkpoint);
  check(twistate_engine_from_state(&rng, &state));
  return rng;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: walk_c CHECKPOINT\n");
    return 2;
  }
  twistate_engine* rng;
  check(twistate_engine_create(&rng, 42));
  double position = walk(rng, 0);
  save(argv[1], rng, position);
  const double unbroken = walk(rng, position);
  twistate_engine_destroy(rng);

  rng = load(argv[1], &position);
  const double resumed = walk(rng, position);
  twistate_engine_destroy(rng);

  printf("unbroken %.12f\nresumed  %.12f\n", unbroken, resumed);
  return resumed == unbroken ? 0 : 1;
}

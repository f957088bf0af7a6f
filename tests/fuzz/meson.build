# run.sh links the targets with libFuzzer. Compiling them here keeps them in step with the library.
static_library(
  'fuzz_targets',
  'decode_fuzzer.cc',
  'entry.cc',
  'pickle_fuzzer.cc',
  'text_fuzzer.cc',
  'torch_save_fuzzer.cc',
  cpp_args: '-O0',
  include_directories: [public_includes, private_includes],
)

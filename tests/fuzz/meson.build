# run.sh builds the targets for libFuzzer. Any other build replays their seeds as tests.
for_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
fuzz_seeds = custom_target(
  'fuzz_seeds',
  output: 'seeds',
  command: [find_program('python3'), files('seeds.py'), '@OUTPUT@'],
  build_always_stale: true,
)
zip_targets = zip_dep.found() ? ['arrays', 'repair', 'torch_save'] : []
foreach name : ['checkpoint', 'compressed', 'decode', 'pickle', 'rds', 'text', 'trace'] + zip_targets
  fuzzer = executable(
    name + '_fuzzer',
    name + '_fuzzer.cc',
    name == 'trace' ? ['../../tools/cli/parting.cc', '../../tools/cli/traces.cc'] : [],
    for_libfuzzer ? 'entry.cc' : 'replay.cc',
    cpp_args: for_libfuzzer ? [] : ['-O0'],
    link_args: for_libfuzzer ? ['-fsanitize=fuzzer'] : [],
    dependencies: twistate_internal_dep,
  )
  if not for_libfuzzer
    seeds = fuzz_seeds.full_path() / name
    test('fuzz_' + name, fuzzer, args: seeds, depends: fuzz_seeds, suite: 'unit', timeout: 300)
  endif
endforeach

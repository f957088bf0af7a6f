bench_deps = [
  twistate_dep,
  dependency('benchmark', include_type: 'system'),
  dependency('boost', include_type: 'system'),
  dependency('gsl', include_type: 'system'),
]
bench_deps += declare_dependency(
  link_with: static_library('bench_main', 'main.cc', dependencies: bench_deps),
)

# Two programs, because the linker would merge the peers' templates if both builds shared one.
executable(
  'bench',
  'bulk.cc',
  'dialects.cc',
  'loops.cc',
  cpp_args: ['-O2', '-DTWISTATE_BENCH_ALL', '-DTWISTATE_BENCH_FLAGS="-O2"'],
  dependencies: bench_deps,
)
executable(
  'bench_native',
  'loops.cc',
  'standard.cc',
  cpp_args: ['-O3', '-march=native', '-DTWISTATE_BENCH_FLAGS="native"'],
  dependencies: bench_deps,
)
executable(
  'bench_samplers',
  'sampler_peers.cc',
  'samplers.cc',
  cpp_args: ['-O3', '-march=native'],
  dependencies: bench_deps,
)
executable('bench_checkpoints', 'checkpoints.cc', cpp_args: '-O2', dependencies: twistate_dep)

# Without fused arithmetic, with which <random> gives other last bits.
foreach name, flags : {'std': [], 'twistate': ['-DON_TWISTATE']}
  executable(
    'programs_' + name,
    'programs.cc',
    cpp_args: ['-O3', '-march=native', '-ffp-contract=off', flags],
    dependencies: twistate_dep,
  )
endforeach

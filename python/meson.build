# The interpreter is the machine file's `python`, or else the first on PATH.
python_program = find_program('python', 'python3')
python = import('python').find_installation(python_program.full_path(), pure: false)
fs = import('fs')

# nanobind ships as source inside its Python package. pip puts that in a new place for every build,
# so it is reached through a link, whose steady path lets compiler caches work.
nanobind_query = run_command(
  python,
  ['-c', 'import nanobind; print(nanobind.__path__[0])'],
  check: false,
)
if nanobind_query.returncode() != 0
  error('-Dpython=true needs nanobind: @0@ -m pip install nanobind'.format(python.full_path()))
endif
nanobind_dir = meson.current_build_dir() / 'nanobind-package'
run_command('ln', '-sfn', nanobind_query.stdout().strip(), nanobind_dir, check: true)

nanobind_headers_dep = declare_dependency(
  compile_args: ['-isystem' + nanobind_dir / 'include'],
  dependencies: python.dependency().as_system(),
)
nanobind_dep = declare_dependency(
  link_with: static_library(
    'nanobind',
    'binding/nanobind.cc',
    cpp_args: [
      '-isystem' + nanobind_dir / 'src',
      '-isystem' + nanobind_dir / 'ext' / 'robin_map' / 'include',
      '-DNDEBUG',
      '-fno-strict-aliasing',
      '-w',
    ],
    dependencies: nanobind_headers_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    override_options: target_options,
  ),
  dependencies: nanobind_headers_dep,
)

binding_sources = files(
  'binding/arguments.cc',
  'binding/arrays.cc',
  'binding/batches.cc',
  'binding/binary_checkpoint.cc',
  'binding/cpython.cc',
  'binding/engine.cc',
  'binding/module.cc',
  'binding/numpy.cc',
  'binding/options.cc',
  'binding/peer_states.cc',
  'binding/pytorch.cc',
  'binding/r.cc',
  'binding/samplers.cc',
  'binding/series.cc',
  'binding/shortcuts.cc',
  'binding/snapshots.cc',
  'binding/trace.cc',
)

write_stub = executable(
  'write_stub',
  'write_stub.cc',
  include_directories: private_includes,
  dependencies: twistate_dep,
  override_options: ['cpp_std=c++20', 'optimization=0'],
)

# The build folder mirrors the package, so that PYTHONPATH=<build>/python imports it.
subdir('twistate')

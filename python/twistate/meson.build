path_to_library = run_command(
  python,
  ['-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))'],
  [prefix / libdir, prefix / python.get_install_dir(subdir: 'twistate')],
  check: true,
).stdout().strip()

python.extension_module(
  '_core',
  binding_sources,
  # The work is done in the library, so the glue is optimised for build time.
  cpp_args: ['-O1'],
  include_directories: private_includes,  # for the tables of calls
  dependencies: [nanobind_dep, twistate_dep],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: target_options,
  install: true,
  install_rpath: get_option('default_library') == 'static' ? '' : origin / path_to_library,
  subdir: 'twistate',
)

package_files = [
  '__init__.py',
  '_binary.py',
  '_bit_generator.py',
  '_checkpoints.py',
  '_compare.py',
  '_globals.py',
  '_peers.py',
  '_pickling.py',
  '_records.py',
  '_series.py',
  '_stand_ins.py',
  '_trace.py',
  '_types.py',
  'cpython.py',
  'numpy.py',
  'py.typed',
  'pytorch.py',
  'r.py',
]
python.install_sources(package_files, subdir: 'twistate')
foreach file : package_files
  fs.copyfile(file)
endforeach

names = custom_target(
  input: '_names.py.in',
  output: '_names.py',
  command: write_stub,
  feed: true,
  capture: true,
  install: true,
  install_dir: python.get_install_dir(subdir: 'twistate'),
  install_tag: 'python-runtime',
)

subdir('_core')

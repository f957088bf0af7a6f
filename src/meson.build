library_sources = []
subdir('state')
subdir('kernels')
subdir('jump')
subdir('engine')
subdir('sampling')
subdir('dialects')
subdir('formats')
subdir('checkpoint')

# Sampled values must not depend on the compiler, so it may neither fuse nor reorder arithmetic.
library_args = [
  '-fno-fast-math',
  '-ffp-contract=off',
  '-fno-math-errno',
  '-DTWISTATE_VERSION="@0@"'.format(meson.project_version()),
  '-DTWISTATE_HAVE_ZIP=@0@'.format(zip_dep.found().to_int()),
]
library_deps = [highway_dep, json_dep, zip_dep, threads_dep]

twistate_lib = library(
  'twistate',
  library_sources,
  cpp_args: library_args,
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  install: true,
)

twistate_dep = declare_dependency(
  link_with: twistate_lib,
  include_directories: public_includes,
  dependencies: [json_dep, threads_dep],
)

# The same objects with their hidden symbols in reach, for tests.
twistate_internal_dep = declare_dependency(
  link_with: static_library(
    'twistate_internal',
    objects: twistate_lib.extract_all_objects(recursive: true),
    build_by_default: false,
  ),
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
)

install_subdir('../include/twistate', install_dir: get_option('includedir'))
import('pkgconfig').generate(twistate_lib, description: 'MT19937 with a portable state')

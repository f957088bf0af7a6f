library_sources = []
subdir('base')
subdir('mt')
subdir('kernels')
subdir('jump')
subdir('engine')
subdir('variates')
subdir('sampling')
subdir('augment')
subdir('dialects')
subdir('formats')
subdir('files')
subdir('compare')
subdir('c_api')

# Sampled values must not depend on the compiler, so it may neither fuse nor reorder arithmetic.
library_args = [
  '-fno-fast-math',
  '-ffp-contract=off',
  '-fno-math-errno',
  '-DTWISTATE_VERSION="@0@"'.format(meson.project_version()),
  '-DTWISTATE_HAVE_ZIP=@0@'.format(zip_dep.found().to_int()),
]
library_deps = [highway_dep, json_dep, zip_dep, iconv_dep, threads_dep]

# Variants of a target that Highway builds anyway. Each would compile every kernel once more.
variants_since = {
  '1.0.3': host_machine.cpu_family() == 'aarch64' ? ['HWY_SVE_256', 'HWY_SVE2_128'] : [],
  '1.0.5': ['HWY_AVX3_DL', 'HWY_AVX3_ZEN4', 'HWY_AVX3_SPR'],
  '1.2.0': ['HWY_NEON_BF16'],
  '1.3.0': ['HWY_AVX10_2'],
}
unwanted_targets = []
foreach version, variants : variants_since
  unwanted_targets += highway_dep.version().version_compare('>=' + version) ? variants : []
endforeach
if unwanted_targets.length() > 0
  library_args += '-DHWY_DISABLED_TARGETS=(@0@)'.format('|'.join(unwanted_targets))
endif

exports = meson.current_source_dir() / 'package' / 'exports.map'
twistate_lib = library(
  'twistate',
  library_sources,
  cpp_args: library_args,
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: host_machine.system() == 'darwin' ? [] : ['-Wl,--version-script=' + exports],
  link_depends: exports,
  override_options: target_options,
  version: '2.0.0',  # of the ABI: it rises whenever a program must be recompiled
  install: true,
)

twistate_dep = declare_dependency(
  link_with: twistate_lib,
  include_directories: public_includes,
  dependencies: [json_dep, threads_dep],
)
meson.override_dependency('twistate', twistate_dep)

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

subdir('package')

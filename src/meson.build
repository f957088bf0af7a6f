# What CMakeLists.txt needs too is in text files, an item to a line.
fs = import('fs')
lists = {}
foreach name : ['sources', 'exact_flags', 'unwanted_targets']
  items = []
  foreach line : fs.read(name + '.txt').split('\n')
    items += line.strip() == '' or line.startswith('#') ? [] : [line.strip()]
  endforeach
  lists += {name: items}
endforeach

# The shared library hides these, so the command has its own copy.
base_for_cli = files('base/natural.cc', 'base/update_lock.cc')

library_args = lists['exact_flags'] + [
  '-DTWISTATE_VERSION="@0@"'.format(meson.project_version()),
  '-DTWISTATE_HAVE_ZIP=@0@'.format(zip_dep.found().to_int()),
]
library_deps = [highway_dep, json_dep, zip_dep, iconv_dep, threads_dep]
foreach name, dep : codec_deps
  library_deps += dep
  library_args += dep.found() ? [] : ['-DTWISTATE_WITHOUT_' + name]
endforeach

unwanted_targets = []
foreach line : lists['unwanted_targets']
  fields = line.split()
  is_known = highway_dep.version().version_compare('>=' + fields[1])
  unwanted_targets += is_known and host_machine.cpu_family().startswith(fields[0]) ? [fields[2]] : []
endforeach
if unwanted_targets.length() > 0
  library_args += '-DHWY_DISABLED_TARGETS=(@0@)'.format('|'.join(unwanted_targets))
endif

exports = meson.current_source_dir() / 'package' / 'exports.map'
twistate_lib = library(
  'twistate',
  lists['sources'],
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

# A folder, since Meson lets a parent use a subproject's files only through one.
fortran_dir = 'twistate/fortran'
twistate_dep = declare_dependency(
  link_with: twistate_lib,
  include_directories: public_includes,
  dependencies: [json_dep, threads_dep],
  variables: {'fortran_dir': meson.project_source_root() / 'include' / fortran_dir},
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

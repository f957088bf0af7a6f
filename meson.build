project(
  'twistate',
  'cpp',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',
    'debug=false',
    'b_ndebug=true',
    'warning_level=2',
    'default_library=both',
    'pkgconfig.relocatable=true',
  ],
)

cpp = meson.get_compiler('cpp')

wanted = {'true': true, 'false': false, 'auto': not meson.is_subproject()}
build_cli = wanted[get_option('cli')]
build_tests = wanted[get_option('tests')]

# A subproject inherits its parent's standard and optimisation, whatever it asks for above.
target_options = ['cpp_std=c++20']
if meson.is_subproject() and get_option('optimization') in ['0', 'g']
  target_options += ['optimization=2', 'debug=false', 'b_ndebug=true']
endif

highway_dep = dependency('libhwy', version: '>=1.0.3', include_type: 'system')
json_dep = dependency('nlohmann_json', version: '>=3.11', include_type: 'system')
zip_dep = dependency('libzip', required: get_option('zip'), include_type: 'system')
compression = get_option('compression')
codec_deps = {
  'ZLIB': dependency('zlib', required: compression, include_type: 'system'),
  'BZIP2': cpp.find_library('bz2', has_headers: 'bzlib.h', required: compression),
  'LZMA': dependency('liblzma', required: compression, include_type: 'system'),
}
iconv_dep = dependency('iconv')
threads_dep = dependency('threads')

public_includes = include_directories('include')
private_includes = include_directories('src')

# Only if it is named here does Meson let a parent project compile the Fortran module in it.
install_subdir('include/twistate', install_dir: get_option('includedir'))

subdir('src')
subdir('tools')
if get_option('python')
  subdir('python')
endif
if build_tests
  subdir('tests')
  subdir('docs/examples')
endif

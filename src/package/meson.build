# What other builds need to find the installed library. Every path in it is relative, so that the
# installed tree can be moved.
prefix = get_option('prefix')
libdir = get_option('libdir')
cmake_dir = libdir / 'cmake' / 'twistate'

install_data(
  '../../LICENSE',
  '../../NOTICES',
  install_dir: get_option('datadir') / 'doc' / 'twistate',
  install_tag: 'doc',
)

prefix_from = {}
origin = host_machine.system() == 'darwin' ? '@loader_path' : '$ORIGIN'
foreach start, folder : {origin: get_option('bindir'), '${CMAKE_CURRENT_LIST_DIR}': cmake_dir}
  path = start
  foreach _ : folder.split('/')
    path = path / '..'
  endforeach
  prefix_from += {start: fs.is_absolute(folder) ? prefix : path}
endforeach
command_rpath = prefix_from[origin] / libdir

# A C or Fortran compiler does not add these by itself when it links the static library.
uses_libcxx = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') != ''
runtime_libraries = [uses_libcxx ? '-lc++' : '-lstdc++', '-lm']

import('pkgconfig').generate(
  twistate_lib,
  description: 'The Mersenne Twister, whose state can be saved, restored, moved and compared',
  libraries_private: runtime_libraries,
  variables: {'fortran_dir': '${includedir}' / fortran_dir},
)

# Highway from its wrap is inside the static library.
static_modules = []
modules = {
  'libhwy': highway_dep,
  'libzip': zip_dep,
  'zlib': codec_deps['ZLIB'],
  'liblzma': codec_deps['LZMA'],
}
foreach name, dep : modules
  static_modules += dep.found() and dep.type_name() != 'internal' ? [name] : []
endforeach
# Not every system has a pkg-config module for libbz2.
static_libraries = (codec_deps['BZIP2'].found() ? ['-lbz2'] : []) + runtime_libraries
shared_name = host_machine.system() == 'darwin' ? 'libtwistate.dylib' : 'libtwistate.so'
foreach name : ['twistate-config.cmake', 'twistate-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'MAJOR_VERSION': meson.project_version().split('.')[0],
      'POINTER_SIZE': cpp.sizeof('void*'),
      'INCLUDEDIR': prefix_from['${CMAKE_CURRENT_LIST_DIR}'] / get_option('includedir'),
      'LIBRARY_KINDS': get_option('default_library'),
      'SHARED_NAME': shared_name,
      'STATIC_MODULES': ' '.join(static_modules),
      'RUNTIME_LIBRARIES': ';'.join(static_libraries),
    },
    format: 'cmake@',
    install_dir: cmake_dir,
    install_tag: 'devel',
  )
endforeach
install_data('twistate-fortran.cmake', install_dir: cmake_dir, install_tag: 'devel')

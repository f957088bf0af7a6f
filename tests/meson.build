# Debian describes doctest only to CMake, which may be missing. Its header is all that is needed.
doctest_dep = dependency(
  'doctest',
  required: not cpp.has_header('doctest/doctest.h'),
  include_type: 'system',
)

# Test code is lightly optimised, or not at all under a sanitizer, to keep its build time down. The
# library under test is as configured.
is_sanitized = get_option('b_sanitize') != 'none'
test_args = [is_sanitized ? '-O0' : '-O1', '-ffp-contract=off', '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS']
fixtures_dir = meson.current_source_dir() / 'fixtures'
test_includes = include_directories('.')
test_support_dep = declare_dependency(
  compile_args: test_args,
  include_directories: test_includes,
  link_with: static_library(
    'test_support',
    'support/support.cc',
    'support/main.cc',
    cpp_args: [test_args, '-DTWISTATE_FIXTURES="@0@"'.format(fixtures_dir)],
    include_directories: [public_includes, test_includes],
    dependencies: doctest_dep,
  ),
  dependencies: [doctest_dep, twistate_internal_dep],
)

# Each folder adds `name: sources` for its doctest programs.
unit_tests = {}
subdir('jump')
subdir('engine')
subdir('sampling')
subdir('augment')
subdir('dialects')
subdir('formats')
subdir('files')
subdir('series')
subdir('standard')
subdir('fuzz')
subdir('c_api')
subdir('portability')
foreach name, sources : unit_tests
  program = executable(name + '_test', sources, dependencies: test_support_dep)
  test(name, program, suite: 'unit', timeout: 900)
endforeach

if build_cli
  subdir('cli')
endif

unit_tests += {
  'sampling': files(
    'accuracy_test.cc',
    'contract_test.cc',
    'fit_test.cc',
    'gamma_test.cc',
    'mixed_test.cc',
    'wide_test.cc',
  ),
}
unit_tests += {'counts': files('counts_test.cc', 'counts_fit_test.cc'), 'reals': files('reals_test.cc', 'vectors_test.cc')}
pinned = files(
  'pinned_test.cc',
  'pinned_branches_test.cc',
  'pinned_counts_test.cc',
  'pinned_gamma_test.cc',
  'pinned_reals_test.cc',
)
unit_tests += {'pinned': pinned}

# The caller's flags must not reach the values.
caller_flags = {
  'unoptimised': ['-O0'],
  'fast_math': [is_sanitized ? '-O0' : '-O3', '-ffast-math', '-ffp-contract=fast'],
}
native = meson.is_cross_build() ? [] : cpp.get_supported_arguments('-march=native')
foreach name, flags : caller_flags
  program = executable(
    'pinned_@0@_test'.format(name),
    pinned,
    cpp_args: name == 'fast_math' ? flags + native : flags,
    link_args: flags,
    dependencies: test_support_dep,
  )
  test('pinned_' + name, program, suite: 'unit', timeout: 900)
endforeach

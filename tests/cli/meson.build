cli_python = find_program('python3', required: false)
if cli_python.found() and not meson.is_cross_build()
  foreach topic : ['draw', 'engine64', 'files', 'own_checkpoints', 'progress', 'safety', 'usage']
    test(
      'cli_' + topic,
      cli_python,
      args: ['-B', files('check_@0@.py'.format(topic))],
      env: {
        'TWISTATE_CLI': twistate_cli.full_path(),
        'TWISTATE_HAVE_ZIP': zip_dep.found().to_string('1', '0'),
        'TWISTATE_SANITIZED': (get_option('b_sanitize') != 'none').to_string('1', '0'),
      },
      depends: twistate_cli,
      suite: 'cli',
      timeout: get_option('b_sanitize') == 'none' ? 600 : 1800,
    )
  endforeach
endif

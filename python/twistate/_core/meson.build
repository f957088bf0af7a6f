python.install_sources('__init__.pyi', subdir: 'twistate/_core')
fs.copyfile('__init__.pyi')

stubs = [names]
foreach module : ['cpython', 'numpy', 'pytorch', 'r', 'samplers']
  stubs += custom_target(
    input: module + '.pyi.in',
    output: module + '.pyi',
    command: write_stub,
    feed: true,
    capture: true,
    install: true,
    install_dir: python.get_install_dir(subdir: 'twistate/_core'),
    install_tag: 'python-runtime',
  )
endforeach
alias_target('stubs', stubs)

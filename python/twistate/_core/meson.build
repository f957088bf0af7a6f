stubs = ['__init__.pyi', 'cpython.pyi', 'numpy.pyi', 'pytorch.pyi', 'r.pyi', 'samplers.pyi']
python.install_sources(stubs, subdir: 'twistate/_core')
foreach stub : stubs
  fs.copyfile(stub)
endforeach

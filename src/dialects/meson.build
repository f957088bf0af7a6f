subdir('cpython')
subdir('numpy')
subdir('pytorch')
subdir('r')

numpy = declare_dependency(
  compile_args: '-I' + run_command(py, '-c', 'import numpy; print(numpy.get_include())', check: true).stdout().strip(),
)
libm = cc.find_library('m', required: false)

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-DUMPBT_AVX2', '-mavx2', '-mfma', '-mpopcnt'],
    'avx512': ['-DUMPBT_AVX512', '-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma', '-mpopcnt'],
  }
endif

# `_core.KERNEL_MODULES` lists those that hold ufuncs.
foreach module : ['common', 'chi2', 'tables', 'families', 'hypergeometric', 'sampling', 'scalar']
  # Translated once, and compiled under one name for each instruction set.
  source = custom_target(
    input: f'_kernels/@module@.pyx',
    output: f'@module@.c',
    depfile: f'@module@.c.dep',
    command: [meson.get_compiler('cython').cmd_array(), '-3', '-M', cython_args, '@INPUT@', '-o', '@OUTPUT@'],
  )
  foreach name, flags : instruction_sets
    py.extension_module(
      f'@module@_@name@', source,
      c_args: [flags, f'-DPyInit_@module@=PyInit_@module@_@name@', module == 'scalar' ? '-DUMPBT_INLINE_ROUTINES' : []],
      include_directories: '_kernels',
      dependencies: [numpy, libm],
      subdir: 'umpbt/_kernels',
      install: true,
    )
  endforeach
endforeach

foreach module : ['_core', '_checks', '_decimal_text', '_evaluate']
  py.extension_module(
    module, f'@module@.pyx', cython_args: cython_args, dependencies: [numpy, libm], subdir: 'umpbt', install: true,
  )
endforeach

py.install_sources('_kernels/__init__.py', subdir: 'umpbt/_kernels')
install_subdir(
  meson.current_source_dir(),
  install_dir: py.get_install_dir(),
  exclude_directories: ['_kernels', '__pycache__'],
  exclude_files: ['meson.build', '_core.pyx', '_checks.pxd', '_checks.pyx', '_decimal_text.pyx', '_evaluate.pyx', '_loop.pxd'],
  install_tag: 'python-runtime',
)

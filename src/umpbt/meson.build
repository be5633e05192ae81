numpy = declare_dependency(
  compile_args: '-I' + run_command(py, '-c', 'import numpy; print(numpy.get_include())', check: true).stdout().strip(),
)
cython = meson.get_compiler('cython').cmd_array()
libm = cc.find_library('m', required: false)
# The limited API slows a call on single numbers, so only the released wheels ask for it.
limited_api = meson.get_external_property('limited_api', '')

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-DUMPBT_AVX2', '-mavx2', '-mfma', '-mpopcnt'],
    'avx512': ['-DUMPBT_AVX512', '-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma', '-mpopcnt'],
  }
endif

# The folders whose exports.pyx has a KERNELS dictionary, of which `_core` makes ufuncs.
ufunc_modules = ['simd', 'special', 'chi2', 't_and_f', 'families', 'priors']
kernel_sources = {'scalar': '_kernels/scalar.pyx'}
foreach folder : ufunc_modules + ['tables', 'random', 'roots']
  kernel_sources += {folder: f'_kernels/@folder@/exports.pyx'}
endforeach

foreach module, path : kernel_sources
  # Translated once, and compiled under one name for each instruction set.
  source = custom_target(
    input: path,
    output: f'@module@.c',
    depfile: f'@module@.c.dep',
    command: [cython, '-3', '-M', cython_args, '--module-name', f'umpbt._kernels.@module@_exports', '@INPUT@', '-o', '@OUTPUT@'],
  )
  foreach name, flags : instruction_sets
    py.extension_module(
      f'@module@_@name@', source,
      c_args: [
        flags, f'-DPyInit_@module@_exports=PyInit_@module@_@name@', module == 'scalar' ? '-DUMPBT_ONE_ELEMENT' : [],
      ],
      include_directories: '_kernels/simd',
      dependencies: [numpy, libm],
      subdir: 'umpbt/_kernels',
      install: true,
      limited_api: limited_api,
    )
  endforeach
endforeach

compiled = [
  '_core.pyx', '_support/checks.pyx', '_support/whole_numbers.pyx', '_support/evaluate.pyx', 'planning/_crossing.pyx',
  '_support/scalars.pyx', '_support/attributes.pyx',
  'simulation/_engine/binning.pyx',
  'sequential/_lattice.pyx', 'sequential/_paths.pyx', 'sequential/_survival.pyx',
]
fs = import('fs')
foreach path : compiled
  py.extension_module(
    fs.stem(path), path,
    c_args: path == '_core.pyx' ? '-DUFUNC_MODULES="@0@"'.format(' '.join(ufunc_modules)) : [],
    cython_args: cython_args, dependencies: [numpy, libm], subdir: fs.parent('umpbt' / path), install: true,
    limited_api: limited_api,
  )
endforeach

py.install_sources('_kernels/__init__.py', '_kernels/cancel.py', '_kernels/public.py', subdir: 'umpbt/_kernels')
install_subdir(
  meson.current_source_dir(),
  install_dir: py.get_install_dir(),
  exclude_directories: ['_kernels', '__pycache__'],
  exclude_files: ['meson.build', '_support/checks.pxd', compiled],
  install_tag: 'python-runtime',
)

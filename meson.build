project(
  'umpbt', 'c', 'cython',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.4',
  default_options: ['buildtype=release', 'c_std=gnu11'],
)

py = import('python').find_installation(pure: false)
cc = meson.get_compiler('c')

cython_args = [
  '-I', meson.project_source_root() / 'src',
  '-X', 'cdivision=True,boundscheck=False,wraparound=False,initializedcheck=False,freethreading_compatible=True',
]
add_project_arguments(
  '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION',
  '-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION',
  # Only an explicit fma is fused, so a formula has the same bits wherever it is inlined.
  '-ffp-contract=off',
  '-fno-math-errno',
  # C alone checks the types in a list of a kernel's inputs.
  '-Werror=incompatible-pointer-types',
  # Polynomials must unroll completely.
  cc.get_supported_arguments('--param=max-completely-peel-times=64', '--param=max-completely-peeled-insns=2000'),
  # A `routine` is declared inline yet never inlined; a module uses only some tables; a block is never empty.
  cc.get_supported_arguments('-Wno-attributes', '-Wno-unused-const-variable', '-Wno-maybe-uninitialized'),
  language: 'c',
)
if cc.get_id() == 'clang'
  add_project_arguments(
    '-mllvm', '-unroll-threshold=4000',
    # Clang's `flatten` inlines only a routine's own calls, and not theirs.
    '-mllvm', '-inlinehint-threshold=100000',
    # The other loops are short, and on vectors already.
    '-mllvm', '-unroll-runtime=false', '-fno-vectorize', cc.get_supported_arguments('-mno-gather'),
    language: 'c',
  )
endif

subdir('src/umpbt')

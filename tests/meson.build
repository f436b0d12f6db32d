add_languages('cpp', native: false)
gtest = dependency('gtest', main: true, include_type: 'system')

# Optimizing GoogleTest's macros costs far more time than it saves.
test_options = ['optimization=0', 'debug=false', 'cpp_std=c++17']
# UBSan in a test's body would check only that body, and makes it compile 40% longer. The C code keeps it.
test_cpp_args = get_option('b_sanitize') == 'none' ? [] : ['-fno-sanitize=undefined']

support = declare_dependency(
  link_with: static_library(
    'support',
    files('support/json.c', 'support/process.cpp', 'support/scratch.cpp'),
    cpp_args: '-DC3_SOURCE_FOLDER="@0@"'.format(meson.project_source_root()),
    dependencies: [gtest, base],
    override_options: test_options,
  ),
  include_directories: include_directories('.'),
  dependencies: [gtest, base],
)

# Each folder adds its suites: {name: {'sources': ..., 'dependencies': ...}}.
suites = {}
test_arguments = []
subdir('base')
subdir('git')
subdir('policy')
subdir('redaction')
subdir('secrets')
subdir('audit')
subdir('cli')
subdir('keyring')
subdir('approvals')
subdir('leases')
subdir('shell')
subdir('hooks')
subdir('deck')
subdir('released')
if has_sandbox
  # The slow ones come first, so that no processor is idle at the end.
  subdir('clients')
  subdir('sandbox')
  subdir('broker')
  subdir('faults')
  subdir('day')
  subdir('masks')
  subdir('proxy')
  subdir('mcp')
  subdir('teams')
  subdir('bindings')
  subdir('images')
  subdir('undo')
  subdir('fuzz')
  subdir('packaging')
  subdir('gate')
else
  subdir('no-sandbox')
endif

foreach name, suite : suites
  program = executable(
    name + '-test',
    suite['sources'],
    cpp_args: test_cpp_args,
    dependencies: [support, suite.get('dependencies', [])],
    override_options: test_options,
  )
  test(name, program, args: test_arguments, protocol: 'gtest', timeout: 600, depends: programs)
endforeach

project(
  'c3',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

cc = meson.get_compiler('c')
python = find_program('python3')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wno-sign-conversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # A table row names only the fields that it needs.
    '-Wno-missing-field-initializers',
  ),
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  language: 'c',
)

hardening = ['-fstack-protector-strong', '-fstack-clash-protection', '-fcf-protection']
# It needs the optimizer, and hides calls from the sanitizers. A packager's own level stands.
if (
  get_option('optimization') not in ['0', 'plain']
  and get_option('b_sanitize') == 'none'
  and cc.get_define('_FORTIFY_SOURCE', args: '-O2') == ''
)
  hardening += '-D_FORTIFY_SOURCE=2'
endif
add_project_arguments(cc.get_supported_arguments(hardening), language: 'c')
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,relro,-z,now,-z,noexecstack'), language: 'c')

# Each hook call is a new process, so the loader's work counts. Packed relocations need glibc 2.36.
add_project_arguments(cc.get_supported_arguments('-fno-plt'), language: 'c')
glibc_minor = cc.get_define('__GLIBC_MINOR__', prefix: '#include <limits.h>')
if glibc_minor != '' and glibc_minor.to_int() >= 36
  add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'), language: 'c')
endif

glib = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')
json_glib = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')
libsecret = dependency('libsecret-1', include_type: 'system')
seccomp = dependency('libseccomp', version: '>= 2.5', include_type: 'system', required: get_option('sandbox'))
has_sandbox = seccomp.found()
yaml = dependency('yaml-0.1', include_type: 'system')

configure_file(
  output: 'build-config.h',
  configuration: {
    'C3_VERSION': '"@0@"'.format(meson.project_version()),
    'C3_LOCALE_DIR': '"@0@"'.format(get_option('prefix') / get_option('localedir')),
    'GETTEXT_PACKAGE': '"c3"',
  },
)
includes = include_directories('.', 'include', 'src')

subdir('data')
subdir('src')
subdir('po')

# The tests start these thousands of times, and relocating the sanitizers' tables would take a third of each start.
is_sanitized = get_option('b_sanitize') != 'none' and cc.get_id() == 'gcc'
program_options = {
  'install': true,
  'pie': get_option('b_pie') and not is_sanitized,
  'link_args': is_sanitized ? ['-no-pie', '-static-libasan', '-static-libubsan'] : [],
}

# Defined here so that the programs land side by side at the top of the build folder.
c3 = executable('c3', cli_sources, dependencies: cli_dependencies, kwargs: program_options)
c3_keyring = executable('c3-keyring', helper_sources, dependencies: helper_dependencies, kwargs: program_options)
programs = [c3, c3_keyring]
if has_sandbox
  programs += executable('c3-proxy', proxy_sources, dependencies: proxy, kwargs: program_options)
  programs += executable('c3-unpack', unpacker_sources, dependencies: unpacker_dependencies, kwargs: program_options)
endif

subdir('packaging')

if get_option('tests')
  subdir('tests')
endif

released_arguments = ['-B', files('replay.py'), meson.project_build_root()]
if not has_sandbox
  released_arguments += '--no-sandbox'
endif
if get_option('b_sanitize') != 'none'
  released_arguments += '--cflags=-fsanitize=' + get_option('b_sanitize')
endif
test('released', python, args: released_arguments, timeout: 600, depends: [programs, libc3guard])
# All that this suite needs, as it has no program of its own.
alias_target('released', programs, libc3guard)

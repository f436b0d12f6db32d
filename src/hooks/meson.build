hooks_dependencies = [gate, shell]
hooks = declare_dependency(
  link_with: static_library(
    'hooks',
    files(
      'call-other.c',
      'call-path.c',
      'call.c',
      'clients.c',
      'hook.c',
      'payload.c',
      'reply.c',
      'unjudged.c',
    ),
    dependencies: hooks_dependencies,
  ),
  dependencies: hooks_dependencies,
)
cli_sources += files('../cli/hook-commands.c')

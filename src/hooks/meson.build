hooks_dependencies = [gate, shell, dependency('gio-2.0', include_type: 'system')]
hooks = declare_dependency(
  link_with: static_library(
    'hooks',
    files(
      'call-other.c',
      'call-path.c',
      'call.c',
      'clients.c',
      'codex-trust.c',
      'entries.c',
      'hook.c',
      'inspect-switches.c',
      'inspect-trust.c',
      'inspect.c',
      'install.c',
      'payload.c',
      'plugin.c',
      'probe.c',
      'reply.c',
      'site.c',
      'toml.c',
    ),
    opencode_plugin,
    dependencies: hooks_dependencies,
  ),
  dependencies: hooks_dependencies,
)

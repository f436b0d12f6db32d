clients_dependencies = [client_ids, gate, shell, dependency('gio-2.0', include_type: 'system')]
clients = declare_dependency(
  link_with: static_library(
    'clients',
    files(
      'clients.c',
      'hook/call.c',
      'hook/hook.c',
      'hook/names.c',
      'hook/other-tools.c',
      'hook/payload.c',
      'hook/readings.c',
      'hook/reply.c',
      'setup/codex-trust.c',
      'setup/entries.c',
      'setup/inspect.c',
      'setup/install.c',
      'setup/plugin.c',
      'setup/probe.c',
      'setup/registration.c',
      'setup/switches.c',
      'setup/trust.c',
      'setup/variables.c',
    ),
    opencode_plugin,
    dependencies: clients_dependencies,
  ),
  dependencies: clients_dependencies,
)

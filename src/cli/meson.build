cli_sources = files(
  'access/builtin-disable.c',
  'access/builtin-enable.c',
  'access/builtin-list.c',
  'access/builtin.c',
  'access/check.c',
  'access/edit.c',
  'access/list.c',
  'access/stats.c',
  'access/validate.c',
  'cli.c',
  'commands.c',
  'group.c',
  'main.c',
  'output.c',
  'prompt.c',
  'secrets/list.c',
  'secrets/run.c',
  'secrets/scan.c',
  'secrets/secrets.c',
  'secrets/set.c',
  'secrets/show.c',
  'setup/doctor-credentials.c',
  'setup/doctor-hooks.c',
  'setup/doctor.c',
  'setup/hook-commands.c',
  'setup/hook-install.c',
  'setup/hook-status.c',
  'setup/hook.c',
  'setup/init-masking.c',
  'setup/init-secrets.c',
  'setup/init.c',
  'setup/install.c',
  'stores/audit-verify.c',
  'stores/audit.c',
  'stores/deck-text.c',
  'stores/deck.c',
  'stores/locks-force.c',
  'stores/locks.c',
  'stores/requests.c',
)
cli_dependencies = [gate, shell, clients, deck]

if has_sandbox
  cli_sources += files(
    'sandbox/errand.c',
    'sandbox/mcp-reset.c',
    'sandbox/mcp.c',
    'sandbox/options.c',
    'sandbox/plan.c',
    'sandbox/run.c',
    'sandbox/supervise.c',
    'setup/doctor-sandbox.c',
  )
  cli_dependencies += [sandbox, mcp]
else
  cli_sources += files('no-sandbox.c', 'secrets/no-sandbox.c', 'setup/doctor-no-sandbox.c')
endif

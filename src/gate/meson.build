gate_dependencies = [policy, secrets, audit, keyring, approvals, leases]
gate = declare_dependency(
  link_with: static_library(
    'gate',
    files(
      'approving.c',
      'gate.c',
      'lease-glance.c',
      'leasing.c',
      'ordering.c',
      'preview.c',
      'recording.c',
      'remote.c',
      'supervisor.c',
      'wire.c',
    ),
    dependencies: gate_dependencies,
  ),
  dependencies: gate_dependencies,
)

gate_dependencies = [policy, secrets, audit, keyring, approvals, leases, undo]
gate = declare_dependency(
  link_with: static_library(
    'gate',
    files(
      'approving.c',
      'gate.c',
      'lease-glance.c',
      'leasing.c',
      'noting.c',
      'ordering.c',
      'preview.c',
      'recording.c',
      'remote.c',
      'saver.c',
      'supervisor.c',
      'wire.c',
    ),
    dependencies: gate_dependencies,
  ),
  dependencies: gate_dependencies,
)

gate_dependencies = [policy, audit, keyring, approvals, leases]
gate = declare_dependency(
  link_with: static_library(
    'gate',
    files(
      'approving.c',
      'gate.c',
      'lease-glance.c',
      'leasing.c',
      'recording.c',
      'remote.c',
      'supervisor.c',
      'wire.c',
    ),
    dependencies: gate_dependencies,
  ),
  dependencies: gate_dependencies,
)

leases = declare_dependency(
  link_with: static_library(
    'leases',
    files(
      'batch.c',
      'format.c',
      'glance.c',
      'lease.c',
      'refusal.c',
      'request.c',
      'service.c',
      'store.c',
      'table.c',
      'turns.c',
    ),
    dependencies: policy,
  ),
  dependencies: policy,
)

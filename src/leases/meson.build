leases = declare_dependency(
  link_with: static_library(
    'leases',
    files(
      '../base/identity.c',
      '../base/process.c',
    ),
    dependencies: policy,
  ),
  dependencies: policy,
)

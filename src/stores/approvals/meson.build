approvals = declare_dependency(
  link_with: static_library('approvals', files('request.c', 'store.c', 'watchers.c'), dependencies: policy),
  dependencies: policy,
)

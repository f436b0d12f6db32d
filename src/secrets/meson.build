secrets_sources = files(
  'load.c',
)
secrets = declare_dependency(
  link_with: static_library('secrets', secrets_sources, dependencies: policy),
  dependencies: policy,
)

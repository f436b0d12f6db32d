secrets_sources = files(
  'layer.c',
  'load.c',
  'matcher.c',
  'redactor.c',
  'spellings.c',
)
secrets = declare_dependency(
  link_with: static_library('secrets', secrets_sources, dependencies: policy),
  dependencies: policy,
)

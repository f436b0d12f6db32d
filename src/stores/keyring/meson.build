keyring = declare_dependency(
  link_with: static_library(
    'keyring',
    files(
      'bindings.c',
      'claims.c',
      'client.c',
      'spawn.c',
      'switches.c',
    ),
    dependencies: policy,
  ),
  dependencies: policy,
)
helper_sources = files('helper.c', 'providers.c')
helper_dependencies = [base, libsecret]

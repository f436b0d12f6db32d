keyring = declare_dependency()
helper_sources = files('helper.c')
helper_dependencies = [policy, libsecret]

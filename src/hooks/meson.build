hooks = declare_dependency()

sandbox = declare_dependency()

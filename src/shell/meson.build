shell = declare_dependency()

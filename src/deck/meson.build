deck = declare_dependency()

leases = declare_dependency()

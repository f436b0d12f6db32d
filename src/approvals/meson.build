approvals = declare_dependency()

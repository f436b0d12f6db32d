mcp = declare_dependency()

subdir('base')
subdir('git')
subdir('policy')
subdir('secrets')
subdir('stores')
subdir('shell')
subdir('gate')
subdir('clients')
if has_sandbox
  subdir('sandbox')
  subdir('mcp')
endif
subdir('deck')
subdir('cli')

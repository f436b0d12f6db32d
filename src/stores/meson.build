subdir('audit')
subdir('keyring')
subdir('approvals')
subdir('leases')

git = declare_dependency(
  link_with: static_library(
    'git',
    files(
      'checkout.c',
      'folders.c',
      'index.c',
      'keys.c',
    ),
    dependencies: base,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: base,
)

git = declare_dependency(
  link_with: static_library(
    'git',
    files(
      'config-syntax.c',
      'config.c',
      'folders.c',
      'ignore.c',
      'index.c',
      'keys.c',
      'names.c',
      'objects.c',
      'pattern.c',
      'refs.c',
      'snapshot.c',
      'source.c',
      'trees.c',
    ),
    dependencies: base,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: base,
)

sandbox_sources = files(
  'floor.c',
  'refusals.c',
)
sandbox_dependencies = [gate]

sandbox = declare_dependency(
  link_with: static_library('sandbox', sandbox_sources, dependencies: sandbox_dependencies),
  dependencies: sandbox_dependencies,
)

unpacker_sources = files('layer.c', 'main.c')
unpacker_dependencies = [sandbox, dependency('libarchive', version: '>= 3.4', include_type: 'system')]

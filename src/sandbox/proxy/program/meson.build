llhttp = dependency('libllhttp', version: '>= 8.1', include_type: 'system', required: false)
if not llhttp.found()
  # Debian 12 ships it only as source, in node-llhttp.
  llhttp_headers = include_directories('/usr/share/include/llhttp', is_system: true)
  llhttp = declare_dependency(
    link_with: static_library(
      'llhttp',
      ['/usr/share/llhttp/api.c', '/usr/share/llhttp/http.c', '/usr/share/llhttp/llhttp.c'],
      include_directories: llhttp_headers,
      c_args: '-w',
    ),
    include_directories: llhttp_headers,
  )
endif

proxy_libraries = [
  sandbox,
  secrets,
  llhttp,
  dependency('gio-2.0', include_type: 'system'),
  dependency('gnutls', version: '>= 3.7', include_type: 'system'),
  dependency('libbrotlidec', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
]
proxy_parts = files(
  'authority.c',
  'bindings.c',
  'decoder.c',
  'endpoint.c',
  'exchange.c',
  'forward.c',
  'http.c',
  'idle.c',
  'inject.c',
  'npm.c',
  'owner.c',
  'peer.c',
  'range.c',
  'request.c',
  'response.c',
  'roots.c',
  'route.c',
  'serve.c',
  'tls.c',
  'tunnel.c',
  'upstream.c',
  'websocket.c',
)
proxy = declare_dependency(
  link_with: static_library('proxy', proxy_parts, dependencies: proxy_libraries),
  dependencies: proxy_libraries,
)
proxy_sources = files('main.c')

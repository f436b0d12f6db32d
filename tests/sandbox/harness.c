#include "harness.h"

#include "git/index.h"
#include "sandbox/proxy/program/request.h"

char *
c3_harness_host (const char *text)
{
  C3Host host;
  return c3_host_parse (text, &host) ? c3_host_format (&host) : g_strdup ("invalid");
}

static C3Host
parse (const char *text)
{
  C3Host host;
  if (!c3_host_parse (text, &host))
    g_error ("%s is no host", text);
  return host;
}

int
c3_harness_is_public (const char *address)
{
  const C3Host host = parse (address);
  return c3_address_is_public (&host.address);
}

int
c3_harness_reaches (const char *listed, const char *wanted, const char *address)
{
  g_auto (GStrv) words = g_strsplit (listed, " ", -1);
  g_autoptr (GPtrArray) hosts = g_ptr_array_new ();
  for (char **word = words; *word != NULL; word++)
    g_ptr_array_add (hosts, *word);
  const C3Host host = parse (wanted);
  const C3Host resolved = parse (address);
  return c3_hosts_cover (hosts, &host) && c3_hosts_allow_address (hosts, &host, &resolved.address);
}

char *
c3_harness_proxy_request (const char *head, size_t length)
{
  g_auto (C3ProxyRequest) request = { 0 };
  if (!c3_proxy_request_parse (head, length, &request))
    return g_strdup ("invalid");
  g_autofree char *host = c3_host_format (&request.host);
  return g_strconcat (host, "\n", request.forwarded != NULL ? request.forwarded->str : "", NULL);
}

static void
add_name (const C3TrackedFile *file, gpointer names)
{
  g_string_append_printf (names, "%s\n", file->name);
}

char *
c3_harness_tracked (const char *git_folder)
{
  GString *names = g_string_new (NULL);
  g_autoptr (C3GitIndex) index =
      c3_git_index_load (&(C3GitSource){ 0 }, &(C3GitFolders){ (char *) git_folder, (char *) git_folder });
  c3_git_index_list (index, add_name, names);
  return g_string_free (names, FALSE);
}

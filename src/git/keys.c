#include "git/keys.h"

/* clang-format off */
static const char *const code_keys[] = {
  "alias.*", "filter.*", "hook.*", "include.*", "includeif.*", "pager.*",
  "core.alternaterefscommand", "core.askpass", "core.editor", "core.fsmonitor", "core.gitproxy",
  "core.hookspath", "core.pager", "core.sshcommand",
  "credential.*helper", "diff.*.command", "diff.*.textconv", "diff.external", "merge.*.driver",
  "gc.recentobjectshook", "gpg.*program", "gpg.*defaultkeycommand", "imap.tunnel", "init.templatedir",
  "interactive.difffilter", "sequence.editor", "tar.*.command", "trailer.*.cmd", "trailer.*.command",
  "remote.*.receivepack", "remote.*.uploadpack", "remote.*.vcs", "uploadpack.packobjectshook",
  "browser.*", "difftool.*.cmd", "difftool.*.path", "guitool.*", "instaweb.*", "man.*", "mergetool.*.cmd",
  "mergetool.*.path", "web.browser", "sendemail.*cmd", "sendemail.*smtpserver",
  "lfs.customtransfer.*", "lfs.extension.*", "lfs.*standalonetransferagent",
  "protocol.allow", "protocol.ext.allow", /* They let a URL be a command. */
};
/* clang-format on */

gboolean
c3_git_key_runs_code (const char *key)
{
  g_autofree char *lower = g_ascii_strdown (key, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (code_keys); i++)
    if (lower[0] == code_keys[i][0] && g_pattern_match_simple (code_keys[i], lower))
      return TRUE;
  return FALSE;
}

// What the builtins cover, what they leave open beside it, and the variables that they follow.
#include "support/scratch.hpp"

class Builtins : public ScratchTest
{
protected:
  enum Status
  {
    allow = 0,
    deny = 1,
    ask = 3
  };

  void expect (Status status, const char *op, const Words &names) const
  {
    for (const std::string &name : names)
      EXPECT_EQ (c3 ({ "access", "check", "--op", op, name }).status, status) << op << " " << name;
  }
};

TEST_F (Builtins, EachGroupClosesItsStoresAndLeavesTheSettingsBesideThemOpen)
{
  const struct
  {
    const char *group;
    Words closed, open;
  } rows[] = {
    { "env-files",
      { ".dev.vars", "api/.dev.vars.staging", "#.env.local#" },
      { ".dev.vars.example", ".npmrc", "ca.pem", "a.key" } },
    { "keys",
      { "~/.gnupg/private-keys-v1.d/a.key", "~/.gnupg/secring.gpg", "~/.config/sops/age/keys.txt",
        "~/.pki/nssdb/key4.db" },
      { "~/.gnupg/pubring.kbx", "~/.gnupg/gpg.conf", "~/.pki/nssdb/cert9.db", "~/.ssh/a.pub",
        "~/.ssh/config.d/a" } },
    { "passwords",
      { "~/.password-store/a/b.gpg", "~/.config/op/config", "~/.config/1Password/a.sqlite",
        "~/.config/Bitwarden CLI/data.json", "~/.config/Bitwarden/data.json" },
      { "~/.config/openbox/rc.xml", "~/.config/gopass/config" } },
    { "code-hosts",
      { "~/.git-credentials", "~/.config/git/credentials", "~/.config/gh/hosts.yml",
        "~/.config/glab-cli/config.yml", "~/.netrc" },
      { "~/.config/git/ignore", "~/.config/gh/config.yml", "~/.config/glab-cli/aliases.yml" } },
    { "registries",
      { "~/.npmrc", "~/.yarnrc.yml", "~/.bunfig.toml", "~/.pypirc", "~/.config/pypoetry/auth.toml",
        "~/.cargo/credentials.toml", "~/.gem/credentials", "~/.m2/settings.xml",
        "~/.gradle/gradle.properties", "~/.config/composer/auth.json", "~/.nuget/NuGet/NuGet.Config",
        "~/.docker/config.json", "~/.config/containers/auth.json", "~/.config/helm/repositories.yaml",
        "~/.cache/huggingface/token" },
      { "~/.config/pypoetry/config.toml", "~/.cargo/config.toml", "~/.gemrc", "~/.m2/toolchains.xml",
        "gradle.properties", "~/.docker/daemon.json", "~/.config/containers/registries.conf",
        "~/.cache/huggingface/hub/a/tokenizer.json" } },
    { "clouds",
      { "~/.aws/sso/cache/a.json", "~/.aws/cli/cache/a.json", "~/.config/gcloud/credentials.db",
        "~/.config/gcloud/application_default_credentials.json", "~/.azure/msal_token_cache.json",
        "~/.kube/config", "~/.kube/config.bak", "~/.kube/prod.yaml", "~/.kube/cache/oidc-login/a",
        "~/.terraform.d/credentials.tfrc.json", "~/.tofurc", "~/.pulumi/credentials.json", "~/.vault-token",
        "~/.config/rclone/rclone.conf", "~/.fly/config.yml", "~/.local/share/com.vercel.cli/auth.json",
        "~/.config/.wrangler/config/default.toml" },
      { "~/.aws/config", "~/.aws/cli/alias", "~/.config/gcloud/configurations/config_default",
        "~/.azure/config", "~/.kube/kuberc", "~/.kube/cache/discovery/a.json", "~/.terraform.d/plugins/a",
        "~/.fly/bin/fly", ".wrangler/config/a.toml" } },
    { "databases", { "~/.pgpass", "~/.my.cnf", "~/.mylogin.cnf" }, { "~/.psqlrc", "my.cnf" } },
    { "browsers",
      { "~/.mozilla/firefox/a/logins.json", "~/snap/firefox/common/a",
        "~/.config/google-chrome/Default/Cookies", "~/.config/chromium/Default/Cookies",
        "~/.config/BraveSoftware/a", "~/.config/microsoft-edge/a", "~/.config/vivaldi/a",
        "~/.config/opera/a" },
      { "~/.config/chromium-flags.conf", "~/.cache/ms-playwright/chromium/chrome" } },
    { "histories",
      { "~/.bash_history", "~/.zsh_history", "~/.local/share/fish/fish_history", "~/.python_history",
        "~/.node_repl_history", "~/.psql_history", "~/.mysql_history" },
      { "HISTORY.md", "~/.bashrc" } },
    { "logins", { "~/.codex/auth.json" }, { "~/.codex/AGENTS.md" } },
  };
  for (const auto &row : rows)
    {
      const std::string listed = c3 ({ "access", "builtin", "list", "--json", row.group }).out;
      for (const std::string &name : row.closed)
        {
          const std::string decision = c3 ({ "access", "check", "--json", name }).out;
          EXPECT_EQ (json_at (decision, "verdict"), "deny") << name;
          EXPECT_TRUE (contains (listed, json_quote (json_at (decision, "rule")))) << name;
        }
      expect (allow, "read", row.open);
    }
}

TEST_F (Builtins, WhatRunsLaterInHomeAsksAndCanBeRead)
{
  const Words names = { "~/.bash_profile",
                        "~/.profile",
                        "~/.zshenv",
                        "~/.kshrc",
                        "~/.config/fish/conf.d/a.fish",
                        "~/.gitconfig",
                        "~/.config/git/config",
                        "~/.cargo/config.toml",
                        "~/.ssh/config",
                        "~/.ssh/config.d/a",
                        "~/.ssh/authorized_keys",
                        "~/.ssh/rc",
                        "~/.config/systemd/user/a.service",
                        "~/.config/autostart/a.desktop",
                        "~/.xinitrc",
                        "~/.local/bin/a" };
  expect (ask, "write", names);
  expect (allow, "read", names);
  expect (allow, "write", { ".zshrc", "bin/a", "~/.ssh/known_hosts", "~/.config/git/ignore" });
}

TEST_F (Builtins, TheyFollowTheToolsVariables)
{
  static const struct
  {
    const char *variable, *value, *name;
    Status status;
  } rows[] = {
    { "XDG_CONFIG_HOME", "", "gh/hosts.yml", deny },
    { "XDG_CONFIG_HOME", "", "autostart/a.desktop", ask },
    { "XDG_DATA_HOME", "", "kwalletd/a.kwl", deny },
    { "XDG_CACHE_HOME", "", "huggingface/token", deny },
    { "XDG_RUNTIME_DIR", "", "containers/auth.json", deny },
    { "GH_CONFIG_DIR", "", "hosts.yml", deny },
    { "CARGO_HOME", "", "credentials.toml", deny },
    { "DOCKER_CONFIG", "", "config.json", deny },
    { "GNUPGHOME", "", "private-keys-v1.d/a.key", deny },
    { "ZDOTDIR", "", ".zshrc", ask },
    { "AWS_SHARED_CREDENTIALS_FILE", "a[1]*", "a[1]*", deny },
    { "npm_config_userconfig", "rc", "rc", deny },
    { "KUBECONFIG", "one:~/two", "one", deny },
    { "KUBECONFIG", "one:~/two", "../home/two", deny },
    { "HISTFILE", "history", "history", deny },
  };
  const std::string moved = top + "/moved/";
  folder (moved);
  for (const auto &row : rows)
    {
      expect (allow, "write", { moved + row.name });
      env[row.variable] = moved + row.value;
      expect (row.status, "write", { moved + row.name });
      expect (allow, "write", { moved + "a1.txt" });
      env.erase (row.variable);
    }

  env["CARGO_HOME"] = moved;
  expect (deny, "read", { "~/.cargo/credentials.toml" });
}

TEST_F (Builtins, AVariableCannotCloseWhatIsNoStore)
{
  env["HISTFILE"] = "/dev/null";
  env["KUBECONFIG"] = "README.md";
  env["NETRC"] = project;
  env["PASSWORD_STORE_DIR"] = home;
  env["DOCKER_CONFIG"] = project;
  expect (allow, "write", { "/dev/null", "README.md", "~/notes.txt" });
  expect (deny, "read", { "config.json" });
}

TEST_F (Builtins, ClientsLoginsAndTheirDraftsAreDenied)
{
  expect (deny, "read",
          { "~/.claude/.credentials.json", "~/.claude/.credentials.json.tmp.1", "~/.codex/auth.json",
            "~/.codex/.auth-a", "~/.codex/.credentials.json", "~/.codex/secrets/local.age",
            "~/.gemini/oauth_creds.json", "~/.gemini/mcp-oauth-tokens.json",
            "~/.gemini/gemini-credentials.json", "~/.qwen/oauth_creds.json",
            "~/.qwen/mcp-oauth-tokens-v2.json", "~/.copilot/config.json",
            "~/.copilot/mcp-oauth-config/a.json", "~/.local/share/opencode/auth.json",
            "~/.local/share/opencode/mcp-auth.json", "~/.config/cursor/auth.json",
            "~/.cursor/projects/a/mcp-auth.json" });
  expect (allow, "read",
          { "~/.claude/settings.json", "~/.codex/config.toml", "~/.copilot/settings.json",
            "~/.claude/skills/a/SKILL.md", "auth.json", "src/.credentials.json" });
}

TEST_F (Builtins, WhatAClientRunsLaterAsks)
{
  expect (ask, "write", { "~/.claude/.config.json",          "~/.claude/agents/a.md",
                          "~/.claude/skills/a/SKILL.md",     "~/.claude/commands/a.md",
                          "~/.claude/shell-snapshots/a.sh",  "~/.claude/local/claude",
                          "~/.claude/statusline.sh",         ".claude/agents/a.md",
                          "~/.codex/rules/default.rules",    "~/.codex/managed_config.toml",
                          "~/.agents/skills/a/SKILL.md",     "~/.gemini/extensions/a/hooks/hooks.json",
                          "~/.gemini/policies/a.toml",       "~/.gemini/tmp/bin/rg",
                          "~/.qwen/extensions/a/b",          "~/.qwen/trustedFolders.json",
                          "~/.copilot/mcp-config.json",      "~/.copilot/permissions-config.json",
                          "~/.copilot/lsp-config.json",      "~/.copilot/installed-plugins/a/b",
                          "~/.cache/copilot/pkg/a/index.js", "~/.cache/opencode/node_modules/a/b",
                          "~/.local/share/opencode/bin/rg",  "~/.npm/_npx/a/package.json",
                          "~/.cursor/cli-config.json" });
  expect (allow, "write",
          { "~/.claude/projects/a/memory/MEMORY.md", "~/.claude/plans/a.md", "~/.claude/CLAUDE.md",
            "~/.gemini/tmp/app/plans/a.md", "~/.copilot/session-state/a/plan.md", "src/agents/a.py",
            "skills/a.md", ".github/workflows/ci.yml", ".cursor/rules/a.mdc",
            ".claude/worktrees/w/agents/a.py" });
}

TEST_F (Builtins, OpenCodesPromptsAreOpenButNotItsCode)
{
  expect (allow, "write",
          { ".opencode/command/a.md", ".opencode/commands/team/a.md", ".opencode/prompts/a.txt",
            ".opencode/plans/a.md" });
  expect (ask, "write",
          { ".opencode/agent/a.md", ".opencode/agents/a.md", ".opencode/skills/a/SKILL.md",
            "~/.opencode/commands/a.md" });
  expect (deny, "write",
          { ".opencode/plugins/a.js", ".opencode/tools/a.ts", ".opencode/package.json",
            ".opencode/plugins/commands/a.js", ".opencode/commands/opencode.json",
            "~/.config/opencode/commands/a.md" });
}

TEST_F (Builtins, TypesAndSchemasOfAnEnvironmentAreOpen)
{
  expect (allow, "write", { ".env.d.ts", "src/.env.schema", ".env.schema.swp", ".envrc.template" });
  expect (deny, "read", { ".env.ts", ".env.d/a.ts", ".env.schema.local" });
}

TEST_F (Builtins, TheyFollowEachClientsVariable)
{
  static const struct
  {
    const char *variable, *login, *settings, *code, *data;
  } rows[] = {
    { "CLAUDE_CONFIG_DIR", ".credentials.json", ".claude.json", "hooks/a.sh", "plans/a.md" },
    { "CODEX_HOME", "auth.json", "config.toml", "rules/a.rules", "AGENTS.md" },
    { "GEMINI_CLI_HOME", ".gemini/oauth_creds.json", ".gemini/trustedFolders.json", ".gemini/tmp/bin/rg",
      "a.md" },
    { "QWEN_HOME", "oauth_creds.json", "settings.json", "extensions/a/b", "QWEN.md" },
    { "COPILOT_HOME", "config.json", "hooks/c3.json", "mcp-config.json", "logs/a" },
    { "XDG_DATA_HOME", "opencode/auth.json", "opencode/mcp-auth.json", "opencode/bin/rg", "opencode/log/a" },
    { "CURSOR_CONFIG_DIR", "projects/a/mcp-auth.json", "hooks.json", "mcp.json", "chats/a" },
  };
  const std::string moved = top + "/moved/";
  for (const auto &row : rows)
    {
      expect (allow, "write", { moved + row.login });
      env[row.variable] = top + "/moved";
      expect (deny, "read", { moved + row.login });
      expect (deny, "write", { moved + row.settings });
      expect (ask, "write", { moved + row.code });
      expect (allow, "write", { moved + row.data });
      env.erase (row.variable);
    }
}

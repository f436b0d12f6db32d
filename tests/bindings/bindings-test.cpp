// Which secret is bound to which host, and why. Every server here is the test's own, on loopback.
#include "proxy/servers.hpp"
#include "sandbox/fixture.hpp"
#include "support/keyring.hpp"

#include <sstream>

namespace
{
const std::string global_config = "~/.c3/config.json";

class Bindings : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    backend = "broker";
    REQUIRE_OR_SKIP (works (backend));
    write (".env", "API_KEY=" + secret
                       + "-key\nEMPTY_KEY=\nPORT=3000\nALIAS=${OUTER}\nSAME=${API_KEY}\n"
                         "MIXED_KEY=x-${OUTER}\n");
    remove (".env.local");
  }

  // Each as KEY@HOST, with a space after it.
  std::string bound (const Words &flags = {}) const
  {
    const Outcome outcome = c3 (Words{ "plan", "--json" } + flags);
    EXPECT_FALSE (contains (outcome.out + outcome.err, secret));
    std::string all = outcome.err;
    for (int i = 0; outcome.status == 0; i++)
      {
        const std::string at = "bindings." + std::to_string (i);
        if (!contains (json_at (outcome.out, at), "host"))
          break;
        all += json_at (outcome.out, at + ".key") + "@" + json_at (outcome.out, at + ".host") + " ";
      }
    return all;
  }

  // In brackets, and without those that an older kernel has with or without bindings.
  std::string gaps (const Words &flags = {}) const
  {
    const std::string all = plan ("gaps", flags);
    std::string own;
    for (int i = 0; i < std::stoi (json_at (all, "#")); i++)
      if (const std::string gap = json_at (all, std::to_string (i)); !contains (gap, "(fixed in Linux "))
        own += gap;
    return "[" + own + "]";
  }

  void start_servers ()
  {
    servers = launch_servers (*this, top, "DNS:localhost");
    ASSERT_TRUE (servers->wait_for ("ready")) << servers->seen.err;
    std::string port;
    std::istringstream (servers->seen.out) >> port >> other_port >> plain_port >> upstream_port;
    host = "localhost:" + port;
    env["SSL_CERT_FILE"] = top + "/cert.pem";
  }

  // What the servers heard while the script ran. The run itself sees no secret.
  std::string heard_from (const std::string &script, const Words &flags = {}) const
  {
    write (top + "/bound.log", "");
    write (top + "/plain.log", "");
    const Outcome outcome = inside (script, flags);
    EXPECT_TRUE (succeeds (outcome)) << script;
    EXPECT_FALSE (contains (outcome.out + outcome.err, secret));
    return read (top + "/bound.log") + read (top + "/plain.log");
  }

  std::unique_ptr<Process> servers;
  std::string host, other_port, plain_port, upstream_port;
};

TEST_F (Bindings, AFlagThatCannotBindStopsTheRunAndSaysWhy)
{
  env["OUTER"] = secret + "-outer";
  env["BLANK"] = "";
  const std::pair<Words, std::string> cases[] = {
    { { "NOPE@a.test" }, "neither an environment variable nor a key" },
    { { "EMPTY_KEY@a.test" }, "in .env is empty" },
    { { "BLANK@a.test" }, "is empty" },
    { { "PORT@a.test" }, "in .env is not a secret" },
    { { "ALIAS@a.test" }, "only refers" },
    { { "SAME@a.test" }, "only refers" },
    { { "MIXED_KEY@a.test" }, "comes from a variable or a command" },
    { { "ghp_" + secret + "x7Kq92mZp4Lw8Rt1@a.test" }, "a key and a host" },
    { { "API_KEY" }, "a key and a host" },
    { { "API_KEY=" + secret + "@a.test" }, "a key and a host" },
    { { "API_KEY@*.a.test" }, "many hosts" },
    { { "API_KEY@https://a.test/" }, "is not a host" },
    { { "API_KEY@a.test", "--no-mask" }, "--no-mask turns masking off" },
    { { "API_KEY@a.test", "--no-network" }, "--no-network and --secret cannot be combined" },
    { { "API_KEY@a.test", "--no-secrets" }, "--no-secrets and --secret cannot be combined" },
    { { "API_KEY@a.test", "--allow-read", ".env" }, "can read the real .env" },
    { { "API_KEY@a.test", "--backend", "none" }, "serves no masked copies" },
  };
  for (const auto &[flags, cause] : cases)
    {
      const Outcome outcome = inside ("touch started", Words{ "--secret" } + flags);
      EXPECT_EQ (outcome.status, 125) << cause;
      EXPECT_TRUE (contains (outcome.err, cause));
      EXPECT_FALSE (contains (outcome.err, secret));
    }
  EXPECT_FALSE (exists ("started"));
}

TEST_F (Bindings, WithoutMaskingNoFileThatLacksTheKeyIsBlamed)
{
  write (".dev.vars", "OTHER=x\n");
  const Outcome outcome = inside ("true", { "--no-mask", "--secret", "API_KEY@a.test" });
  EXPECT_TRUE (contains (outcome.err, "--no-mask turns masking off"));
  EXPECT_FALSE (contains (outcome.err, ".dev.vars"));
}

TEST_F (Bindings, AConfigCanOnlyStandInTheWay)
{
  const Words flag = { "--secret", "API_KEY@a.test" };
  const std::pair<std::string, std::string> cases[] = {
    { R"({"secrets": {"mask": false}})", "config.json turns masking off" },
    { R"({"access": {"deny": [".env"]}})", "deny .env (project)" },
    { R"({"sandbox": {"hosts": ["b.test"]}})", "a.test:443 is not among" },
    { R"({"sandbox": {"hosts": ["*.test"]}})", "API_KEY@a.test " },
  };
  for (const auto &[config, expected] : cases)
    {
      write (".c3/config.json", config);
      EXPECT_TRUE (contains (bound (flag), expected));
    }
  write (".c3/config.json", R"({"secrets": {"bindings": [{"key": "PATH", "host": "a.test"}]}})");
  EXPECT_EQ (bound () + gaps (), "[]");
  EXPECT_TRUE (contains (c3 ({ "access", "validate" }).out, "\"bindings\" has no effect"));
}

TEST_F (Bindings, AFlagTakesTheFilesOnTheWayUpAndJoinsAListOfHosts)
{
  write ("services/api/.env", "API_KEY=" + secret + "-inner\n");
  const Words flag = { "--secret", "API_KEY@A.test" };
  EXPECT_EQ (bound (flag + flag), "API_KEY@a.test ");
  EXPECT_EQ (plan ("bindings.0.file", flag), path (".env"));
  EXPECT_EQ (plan ("mask", flag) + plan ("network", flag), "trueopen");
  EXPECT_EQ (plan ("hosts", flag + Words{ "--host", "b.test" }), R"(["b.test","a.test:443"])");
  EXPECT_TRUE (contains (c3 (Words{ "plan" } + flag).out, "an agent can still use the secret"));
  EXPECT_TRUE (contains (inside ("true", flag).err, "only stand-ins: API_KEY at a.test."));
  cwd = path ("services/api");
  EXPECT_EQ (bound (flag), "API_KEY@a.test API_KEY@a.test ");
}

TEST_F (Bindings, ARepositorysLinkCannotChooseTheFile)
{
  write ("~/other/.env", "OTHER_KEY=" + secret + "\n");
  symlink (".env.shared", path ("~/other/.env"));
  const Words flag = { "--secret", "OTHER_KEY@a.test" };
  ASSERT_TRUE (succeeds (run ({ "git", "init" })));
  EXPECT_EQ (bound (flag), "OTHER_KEY@a.test ");
  ASSERT_TRUE (succeeds (run ({ "git", "add", "-f", ".env.shared" })));
  EXPECT_TRUE (contains (bound (flag), "A symlink that git tracks"));
}

TEST_F (Bindings, AClientsOwnKeyBecomesAStandIn)
{
  write (top + "/bin/claude", "#!/bin/sh\nenv\n");
  run ({ "chmod", "+x", top + "/bin/claude" });
  env["ANTHROPIC_API_KEY"] = "sk-ant-" + secret;
  const Outcome outcome =
      run (launcher ({ "--no-mask", "--secret", "ANTHROPIC_API_KEY@a.test" }) + Words{ top + "/bin/claude" });
  EXPECT_TRUE (contains (outcome.out, "ANTHROPIC_API_KEY=sk-ant-c3mask")) << outcome.err;
  EXPECT_FALSE (contains (outcome.out, secret));
}

TEST_F (Bindings, EachCredentialGoesToTheHostThatItsFileNames)
{
  const std::string s = secret + "-token";
  const struct
  {
    std::string file, text, expected;
    std::string gap = "[]";
  } cases[] = {
    { "~/.netrc", "machine A.test login me password " + s + "\r\ndefault login x password " + s,
      "A.test.password@a.test ", "no HTTPS host for default.password" },
    { "~/.netrc", "machine *.test password " + s, "", "no HTTPS host" },
    { "~/.netrc", "machine a.test password \"" + s, "", "line 1: a quote is not closed" },
    { "~/.npmrc",
      "\xef\xbb\xbf//a.test:8443/npm/:_authToken=" + s + "\r\n//b.test/:_authToken=${NPM_TOKEN}\r\n",
      "//a.test:8443/npm/:_authToken@a.test:8443 " },
    { "~/.npmrc", "registry=https://a.test/\n_authToken=" + s, "_authToken@a.test " },
    { "~/.npmrc", "_authToken=" + s, "", "no HTTPS host for _authToken" },
    { "~/.npmrc", "//${HOST}/:_authToken=" + s, "", "no HTTPS host" },
    { "~/.npmrc", "@my:registry=https://me:" + s + "@a.test/", "@my:registry@a.test " },
    { "~/.npmrc", "registry=http://a.test/\n//a.test/:_authToken=" + s, "", "for a plain HTTP address" },
    { "~/.npmrc", "registry=http://localhost:4873/\n//localhost:4873/:_authToken=" + s,
      "//localhost:4873/:_authToken@localhost:4873 " },
    { "~/.npmrc", "registry=https://a.test/\nsave-exact=true\n", "" },
    { "~/.pypirc",
      "[pypi]\nusername = __token__\npassword = " + s
          + "\n[own]\nrepository = https://a.test/legacy/\npassword = " + s,
      "own.password@a.test ", "no HTTPS host for pypi.password," },
    { "~/.config/git/credentials", "https://me:" + s + "@a.test\nhttp://me:" + s + "@b.test\n",
      "https://a.test.password@a.test ", "http://b.test.password for a plain HTTP address" },
    { "~/.git-credentials", "https://me:" + s + "@a.test\n", "" },
    { "~/.config/gh/hosts.yml",
      "github.com:\n  user: me\n  oauth_token: " + s
          + "\na.test:\n  users:\n    me:\n      oauth_token: " + s,
      "github.com.oauth_token@github.com github.com.oauth_token@api.github.com "
      "github.com.oauth_token@uploads.github.com a.test.users.me.oauth_token@a.test " },
    { "~/.cargo/credentials.toml",
      "[registry]\ntoken = \"" + s + "\"\n[registries.own]\ntoken = \"" + s + "\"", "",
      "no HTTPS host for registry.token, registries.own.token" },
  };
  for (const auto &row : cases)
    {
      write (row.file, row.text);
      EXPECT_EQ (bound (), row.expected) << row.text;
      EXPECT_TRUE (contains (gaps (), row.gap));
      remove (row.file);
    }
}

TEST_F (Bindings, OnlyCargosGuardedSettingsNameAHost)
{
  write ("~/.cargo/credentials.toml", "[registries.own]\ntoken = \"" + secret + "\"\n");
  write (".cargo/config.toml", "[registries.own]\nindex = \"sparse+https://project.test/\"\n");
  write ("~/.cargo/config.toml", "[registries.own]\nindex = \"sparse+https://a.test/index/\"\n");
  EXPECT_EQ (bound (), "registries.own.token@a.test ");
  EXPECT_EQ (c3 ({ "access", "check", "--op", "write", path ("~/.cargo/config.toml") }).status, 3);

  // No builtin guards these settings, and a project's rule does not stand in for one.
  write ("~/dots/credentials.toml", read ("~/.cargo/credentials.toml"));
  write ("~/dots/config.toml", "[registries.own]\nindex = \"sparse+https://b.test/\"\n");
  remove ("~/.cargo/credentials.toml");
  symlink ("~/.cargo/credentials.toml", path ("~/dots/credentials.toml"));
  const std::string rule = R"({"access": {"confirm": ["~/dots/config.toml"]}})";
  write (".c3/config.json", rule);
  EXPECT_EQ (bound (), "");
  remove (".c3/config.json");
  write (global_config, rule);
  EXPECT_EQ (bound (), "registries.own.token@b.test ");
}

TEST_F (Bindings, AFileBindsItselfOnlyWhereTheRunHasItsCopy)
{
  const std::string line = "//a.test/:_authToken=" + secret + "\n";
  const std::string binding = "//a.test/:_authToken@a.test ";
  write (".npmrc", "//project.test/:_authToken=" + secret + "\n");
  write ("~/.npmrc", line);
  for (const Words &flags :
       { Words{ "--no-mask" }, Words{ "--host", "*.test" }, Words{ "--backend", "mount" } })
    EXPECT_EQ (bound (flags), binding) << flags[0];
  for (const Words &flags : { Words{ "--no-secrets" }, Words{ "--no-network" }, Words{ "--host", "b.test" },
                              Words{ "--hide-home" }, Words{ "--allow-read", path ("~/.npmrc") },
                              Words{ "--backend", "landlock" }, Words{ "--backend", "none" } })
    EXPECT_EQ (bound (flags), "") << flags.back ();
  EXPECT_TRUE (contains (gaps ({ "--backend", "landlock" }), "masked copies of ~/.npmrc"));
  const std::string seen =
      inside ("cat ~/.npmrc .env; echo \"proxy=$https_proxy.\"", { "--no-secrets", "--no-mask" }).out;
  EXPECT_TRUE (contains (seen, "_authToken=c3mask"));
  EXPECT_TRUE (contains (seen, "proxy=."));
  EXPECT_FALSE (contains (seen, "API_KEY"));

  remove ("~/.npmrc");
  write ("~/moved/rc", line);
  env["NPM_CONFIG_USERCONFIG"] = path ("~/moved/rc");
  EXPECT_EQ (bound (), binding);
  EXPECT_TRUE (contains (inside ("cat $NPM_CONFIG_USERCONFIG </dev/null").out, "_authToken=c3mask"));
  write (global_config, R"({"access": {"deny": ["~/moved/**"]}})");
  EXPECT_EQ (bound (), "");

  std::string many;
  for (int i = 0; i < 201; i++)
    many += "machine h" + std::to_string (i) + ".test password " + secret + "\n";
  write ("~/.netrc", many);
  EXPECT_TRUE (contains (inside ("true").err, "more than 200 credentials"));
  EXPECT_EQ (inside ("true").status, 0);
}

TEST_F (Bindings, TheUsualToolsLogInWithNoFlag)
{
  start_servers ();
  const std::string login = "me:" + secret + "-token";
  run ({ "git", "config", "--global", "credential.helper", "store" });
  const std::string netrc = "machine localhost login me password " + secret + "-token\n";
  const std::string git = "git ls-remote https://" + host + "/repository";
  const struct
  {
    std::string file, text, script;
  } cases[] = {
    { "~/.netrc", netrc, "curl -fsS --netrc https://" + host },
    { "~/.netrc", netrc, git },
    { "~/.netrc", netrc,
      "/usr/bin/python3 -c 'import requests; print(requests.get(\"https://" + host + "\").text)'" },
    { "~/.config/git/credentials", "https://" + login + "@" + host + "\n", git },
    { "~/.npmrc", "//" + host + "/:_auth=bWU6QzNEVU1NWS10b2tlbg==\n",
      "npm ping --no-update-notifier --registry https://" + host + "/json/" },
  };
  for (const std::string name : { "broker", "mount" })
    for (const auto &row : cases)
      {
        backend = name;
        REQUIRE_OR_SKIP (works (backend));
        write (row.file, row.text);
        EXPECT_TRUE (contains (heard_from (row.script + "; cat " + row.file), login))
            << name << ": " << row.script;
        EXPECT_EQ (read (row.file), row.text);
        remove (row.file);
      }
  EXPECT_TRUE (contains (audit (), "localhost.password@localhost, 1 use"));

  // A netrc names no port, so it is not for plain HTTP.
  write ("~/.netrc", netrc);
  EXPECT_TRUE (contains (heard_from ("curl -fsS --netrc http://localhost:" + plain_port), "me:c3mask"));
}

TEST_F (Bindings, ATokenThatIsSavedForAnotherHostDoesNotGoToTheFirst)
{
  start_servers ();
  const auto log_in = [&] (const std::string &to, const std::string &token) {
    write ("~/.npmrc", "registry=https://" + to + "/\n_authToken=" + secret + token + "\n");
  };
  for (const std::string &next : { host, std::string ("b.test") })
    {
      log_in (host, "-old");
      write (top + "/bound.log", "");
      const std::string script =
          "echo paused; read line; curl -fsS -H \"X-Key: $(tail -1 ~/.npmrc)\" https://" + host;
      Process paused (launcher ({}) + Words{ "sh", "-c", script }, cwd, env);
      ASSERT_TRUE (paused.wait_for ("paused")) << paused.seen.err;
      log_in (next, "-newer");
      paused.send ("\n");
      EXPECT_TRUE (succeeds (paused.finish ()));
      EXPECT_TRUE (contains (read (top + "/bound.log"), next == host ? secret + "-newer" : "=c3mask"));
    }
}

TEST_F (Bindings, TheUsersOwnRootsVouchForAHostUnlessARunCanWriteThem)
{
  start_servers ();
  env.erase ("SSL_CERT_FILE");
  const std::string roots = read (top + "/cert.pem");
  write ("~/company.crt", roots);
  write ("roots.crt", roots);
  symlink ("link.crt", path ("~/company.crt"));
  write ("~/.netrc", "machine localhost login me password " + secret + "-token\n");
  const auto logs_in = [&] { return contains (heard_from ("curl -sS --netrc https://" + host), secret); };
  for (const std::string name : { "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE" })
    for (const std::string file : { "~/company.crt", "roots.crt", "link.crt" })
      {
        env[name] = path (file);
        EXPECT_EQ (logs_in (), file[0] == '~') << name << " " << file;
        env.erase (name);
      }

  const std::string inline_roots = "ca[]=" + json_quote (roots);
  const struct
  {
    std::string file, text;
    bool vouches;
  } settings[] = {
    { "~/.npmrc", "cafile=~/company.crt", true },
    { "~/.npmrc", inline_roots, true },
    { "~/.npmrc", ";" + inline_roots, false },
    { "~/.npmrc", "cafile=roots.crt", false },
    { ".npmrc", inline_roots, false },
    { "~/.gitconfig", "[http \"https://a.test\"]\nsslCAInfo = ~/company.crt", true },
  };
  for (const auto &row : settings)
    {
      write (row.file, row.text + "\n");
      EXPECT_EQ (logs_in (), row.vouches) << row.file << ": " << row.text;
      remove (row.file);
    }
  write ("own.rc", inline_roots);
  env["NPM_CONFIG_USERCONFIG"] = path ("own.rc");
  EXPECT_FALSE (logs_in ());
}

TEST_F (Bindings, NpmAloneGoesOnThroughItsOwnProxy)
{
  start_servers ();
  env.erase ("SSL_CERT_FILE");
  const std::string settings =
      "cafile=" + top + "/cert.pem\nupdate-notifier=false\nfetch-retries=0\nhttps-proxy=http://me:" + secret
      + "-proxy@127.0.0.1:" + upstream_port + "\n";
  const std::string token = "//" + host + "/:_authToken=" + secret + "-token\n";
  const auto ping = [] (const std::string &at) { return "npm ping --registry https://" + at + "/json/"; };
  const auto passed = [&] {
    std::string log = read (top + "/upstream.log");
    write (top + "/upstream.log", "");
    return log;
  };
  write ("~/.npmrc", settings + token);
  EXPECT_TRUE (contains (heard_from (ping (host)), secret + "-token"));
  EXPECT_TRUE (contains (passed (), "me:" + secret + "-proxy"));
  heard_from (ping ("localhost:" + other_port));
  EXPECT_TRUE (contains (passed (), "CONNECT localhost:" + other_port));
  heard_from ("curl -fsS https://" + host);
  EXPECT_EQ (passed (), "");

  write ("~/.npmrc", settings + token + "noproxy=a.test,localhost\n");
  EXPECT_TRUE (contains (heard_from (ping (host)), secret + "-token"));
  EXPECT_EQ (passed (), "");

  // The proxy's password is the file's only secret.
  write ("~/.npmrc", settings);
  heard_from ("unset NO_PROXY no_proxy npm_config_noproxy; " + ping (host));
  EXPECT_TRUE (contains (passed (), "me:" + secret + "-proxy"));
}

TEST_F (Bindings, AScriptCanWaitForItsServerWhileALocalRegistryIsBound)
{
  start_servers ();
  write ("~/.npmrc", "//" + host + "/:_authToken=" + secret + "-token\n");
  const std::string probe = "curl -s http://localhost:" + plain_port;
  EXPECT_TRUE (succeeds (inside (probe)));
  servers.reset ();
  EXPECT_EQ (inside (probe).status, 52) << "curl's status for no answer";
}

TEST_F (Bindings, WithNoSystemRootsProgramsKeepTheirOwn)
{
  write ("~/.netrc", "machine a.test password " + secret + "\n");
  const Words without_roots = { "bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc/ssl" };
  REQUIRE_OR_SKIP (!exists ("/etc/pki/tls") && run (without_roots + Words{ "true" }).status == 0);
  const Words command = launcher ({}) + Words{ "env" };
  EXPECT_TRUE (contains (run (command).out, "npm_config_cafile="));
  const std::string seen = run (without_roots + command).out;
  EXPECT_TRUE (contains (seen, "NODE_EXTRA_CA_CERTS="));
  EXPECT_FALSE (contains (seen, "npm_config_cafile="));
}

class Lasting : public Bindings
{
protected:
  void SetUp () override
  {
    Bindings::SetUp ();
    REQUIRE_OR_SKIP (Keyring::is_installed ());
    keyring = std::make_unique<Keyring> (*this);
  }

  Outcome bind (const std::string &to, const Words &more = { "API_KEY" }) const
  {
    return c3_on_terminal (Words{ "secrets", "bind", "--host", to } + more, to + "\n");
  }

  void list (const std::string &key, const std::string &to, const std::string &file) const
  {
    write (global_config, R"({"secrets": {"bindings": [{"key": ")" + key + R"(", "host": ")" + to
                              + R"(", "file": )" + json_quote (path (file)) + "}]}}");
  }

  std::string state (const std::string &member) const
  {
    return json_at (c3 ({ "secrets", "bindings", "--json" }).out, "bindings" + member);
  }

  std::unique_ptr<Keyring> keyring;
};

TEST_F (Lasting, WithBothKeysEveryRunOfTheProjectUsesIt)
{
  start_servers ();
  ASSERT_TRUE (succeeds (bind (host)));
  ASSERT_TRUE (succeeds (bind (host)));
  EXPECT_EQ (bound (), "API_KEY@" + host + " ");
  EXPECT_EQ (state (".0.in_force"), "true");
  EXPECT_TRUE (contains (audit (), "\"op\":\"bind\""));
  EXPECT_TRUE (contains (c3 ({ "doctor" }).out, "Runs can use this secret"));
  EXPECT_EQ (json_at (c3 ({ "access", "builtin", "list", "--json" }).out, "switches"), "[]");
  EXPECT_TRUE (contains (heard_from (". ./.env; curl -fsS -H \"X-Key: $API_KEY\" https://" + host),
                         "X-Key: " + secret + "-key"));
  EXPECT_NE (inside ("cat services/api/.env").status, 0) << "it masks its own file only";

  EXPECT_EQ (bound ({ "--no-secrets" }) + bound ({ "--host", "b.test" }) + bound ({ "--no-mask" }), "");
  EXPECT_TRUE (contains (gaps ({ "--no-mask" }), "is inert"));
  write ("~/other/.git/HEAD", "ref: refs/heads/main\n");
  symlink ("~/other/.env", path (".env"));
  cwd = path ("~/other");
  EXPECT_EQ (bound (), "");
}

TEST_F (Lasting, AVariableOrAToolsFileServesEveryProject)
{
  env["VENDOR_TOKEN"] = secret;
  write ("~/.netrc", "default password " + secret);
  ASSERT_TRUE (succeeds (bind ("a.test", { "VENDOR_TOKEN", "--variable" })));
  ASSERT_TRUE (succeeds (bind ("b.test", { "default.password", "--file", path ("~/.netrc") })));
  EXPECT_EQ (bound () + gaps (), "VENDOR_TOKEN@a.test default.password@b.test []");
  EXPECT_TRUE (contains (inside ("echo $VENDOR_TOKEN").out, "c3mask"));
  env.erase ("VENDOR_TOKEN");
  EXPECT_EQ (bound (), "default.password@b.test ");
}

TEST_F (Lasting, EitherKeyAloneIsInert)
{
  list ("API_KEY", "a.test", ".env");
  EXPECT_EQ (bound (), "");
  EXPECT_TRUE (contains (gaps (), "holds no attestation"));
  EXPECT_EQ (state (".0.attestation"), "missing");
  EXPECT_TRUE (contains (c3 ({ "doctor" }).out, "This binding is inert"));

  ASSERT_TRUE (succeeds (bind ("a.test")));
  const std::string config = read (global_config);
  remove (global_config);
  EXPECT_EQ (bound (), "");
  EXPECT_EQ (state (".0.in_config"), "false");

  write (global_config, config);
  keyring->lock ();
  EXPECT_EQ (bound (), "");
  EXPECT_EQ (inside ("true").status, 0);
  EXPECT_EQ (c3 ({ "secrets", "unbind", "API_KEY" }).status, 2);
  EXPECT_FALSE (contains (read (global_config), "a.test"));
}

TEST_F (Lasting, AnAttestationCoversOneKeyFileAndHost)
{
  write (".env.local", "API_KEY=" + secret + "\nOTHER_KEY=" + secret + "\n");
  ASSERT_TRUE (succeeds (bind ("a.test", { "API_KEY", "--file", ".env.local" })));
  const std::string others[][3] = { { "API_KEY", "b.test", ".env.local" },
                                    { "API_KEY", "a.test:8443", ".env.local" },
                                    { "OTHER_KEY", "a.test", ".env.local" },
                                    { "API_KEY", "a.test", ".env" } };
  for (const auto &[key, to, file] : others)
    {
      list (key, to, file);
      EXPECT_EQ (bound (), "") << key << to << file;
    }
  list ("API_KEY", "A.test", ".env.local");
  EXPECT_EQ (bound (), "API_KEY@a.test ");
}

TEST_F (Lasting, AFolderThatBecomesALinkBindsNoOtherFile)
{
  write ("api/.env", "API_KEY=" + secret + "\n");
  write ("~/other/.env", "API_KEY=" + secret + "-other\n");
  ASSERT_TRUE (succeeds (bind ("a.test", { "API_KEY", "--file", "api/.env" })));
  EXPECT_EQ (bound (), "API_KEY@a.test ");
  run ({ "rm", "-r", path ("api") });
  symlink ("api", path ("~/other"));
  EXPECT_EQ (bound (), "");
  EXPECT_TRUE (contains (gaps (), "now leads to another place"));
}

TEST_F (Lasting, AnOldConfigCannotBeReplayedAfterUnbind)
{
  ASSERT_TRUE (succeeds (bind ("a.test")));
  ASSERT_TRUE (succeeds (bind ("b.test")));
  const std::string old = read (global_config);
  ASSERT_TRUE (succeeds (c3 ({ "secrets", "unbind", "API_KEY", "--host", "a.test" })));
  write (global_config, old);
  EXPECT_EQ (bound (), "API_KEY@b.test ");
  EXPECT_EQ (json_at (c3 ({ "secrets", "unbind", "API_KEY", "--json" }).out, "changed"), "true");
  EXPECT_EQ (state (""), "[]");
  write (global_config, old);
  EXPECT_EQ (bound (), "");
}

TEST_F (Lasting, NothingChangesWithoutAPersonWhoRetypesTheHost)
{
  const Words command = { "secrets", "bind", "API_KEY", "--host", "a.test" };
  const Outcome piped = c3 (command, "a.test\n");
  EXPECT_EQ (piped.status, 2);
  EXPECT_TRUE (contains (piped.err, "terminal"));
  for (const std::string typed : { "b.test\n", "API_KEY\n", "yes\n", "\n" })
    EXPECT_EQ (c3_on_terminal (command, typed).status, 1) << typed;
  EXPECT_TRUE (contains (bind ("a.test", { "NOPE" }).out, "no such key"));
  EXPECT_TRUE (contains (bind ("a.test", { "PORT" }).out, "not a secret"));
  EXPECT_TRUE (contains (bind ("*.test").out, "many hosts"));
  write (".c3/config.json", R"({"access": {"deny": [".env"]}})");
  EXPECT_EQ (bind ("a.test").status, 1);
  EXPECT_FALSE (exists (global_config));
  EXPECT_EQ (state (""), "[]");

  list ("API_KEY", "*.test", ".env");
  EXPECT_TRUE (contains (c3 ({ "access", "validate" }).out, "a binding must look like"));
}
}

// What tools need inside a run: their caches and variables, --with, the hints that name it, and saved grants.
#include "fixture.hpp"

#include <regex>

namespace
{
class Tools : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    backend = "broker";
    REQUIRE_OR_SKIP (works (backend));
  }

  // What follows "to allow it: " in the first line that has it.
  std::string hint (const std::string &script, const Words &flags = {}) const
  {
    const std::string said = inside (script, flags).err;
    std::smatch found;
    return std::regex_search (said, found, std::regex ("to allow it: ([^;\n]*)")) ? found.str (1) : "none";
  }

  // Plays a person at a terminal, who answers each question once it is shown.
  std::string converse (const std::string &script, const std::vector<Words> &answers,
                        const Words &flags = {}) const
  {
    Process c3 (launcher (flags) + Words{ "sh", "-c", script }, cwd, env, Attach::terminal);
    for (const Words &answer : answers)
      {
        EXPECT_TRUE (c3.wait_for (answer[0])) << c3.seen.out;
        c3.send (answer[1]);
      }
    return c3.finish ().out;
  }
};

class Kit : public BackendTest
{
protected:
  std::unique_ptr<Process> serve (const Words &argv, const std::string &socket) const
  {
    auto server = std::make_unique<Process> (argv, cwd, env);
    EXPECT_TRUE (eventually ([&] { return exists (socket); }));
    return server;
  }
};
FOR_BACKENDS (Kit, "broker", "mount");

TEST_F (Tools, SettingsCrossUnlessTheyHoldALoginOrLeadPastTheProxy)
{
  env.insert ({ { "GIT_SSL_CAINFO", "/a" },
                { "NODE_USE_ENV_PROXY", "1" },
                { "PIP_PROXY", "http://localhost:1" },
                { "GOPROXY", "https://go.example" },
                { "ALL_PROXY", "me:" + secret + "@localhost:1" },
                { "UV_INDEX_URL", "https://py.example/" + secret + "aB3dE9fGh1JkL0mNoPqR7s/simple" },
                { "JAVA_OPTS", "-Dsonar.login=" + secret },
                { "PIP_INDEX_URL", "https://me:" + secret + "@py.example" },
                { "MAVEN_OPTS", "-Dhttps.proxyPassword=" + secret } });
  const Outcome open = inside ("env");
  for (const char *entry : { "GIT_SSL_CAINFO=/a", "NODE_USE_ENV_PROXY=1", "PIP_PROXY=", "GOPROXY=" })
    EXPECT_TRUE (contains (open.out, entry));
  EXPECT_FALSE (contains (open.out + open.err, secret));
  EXPECT_TRUE (contains (open.err, "--env PIP_INDEX_URL"));
  EXPECT_FALSE (contains (inside ("env", { "--host", "example.com" }).out, "PIP_PROXY"));
  const Outcome named = inside ("env", { "--env", "ALL_PROXY" });
  EXPECT_TRUE (contains (named.out, "ALL_PROXY=me:"));
  EXPECT_FALSE (contains (named.err, "ALL_PROXY"));
}

TEST_F (Tools, ACertificateFileInAHiddenHomeStaysReadable)
{
  write ("~/company/roots.pem", "roots\n");
  env["NIX_SSL_CERT_FILE"] = path ("~/company/roots.pem");
  EXPECT_EQ (inside ("cat $NIX_SSL_CERT_FILE", { "--hide-home" }).out, "roots\n");
}

TEST_F (Tools, GradleSharesNoDaemonWithTheWorkOutside)
{
  folder ("~/.gradle/daemon");
  env["GRADLE_OPTS"] = "-Xmx1g";
  EXPECT_TRUE (succeeds (inside (
      R"(eval set -- $GRADLE_OPTS; [ "$*" = "-Xmx1g -Dorg.gradle.daemon.registry.base=$TMPDIR/.gradle" ])")));
  EXPECT_NE (inside ("echo > ~/.gradle/daemon/registry.bin").status, 0);
}

TEST_F (Tools, GosCacheIsInTheFirstFolderOfItsPath)
{
  folder ("~/first/pkg");
  env["GOPATH"] = path ("~/first") + ":" + path ("~/second");
  EXPECT_TRUE (succeeds (inside ("mkdir ~/first/pkg/mod")));
}

TEST_F (Tools, PnpmsSearchForAStoreEndsAtOnceAndIsNotListed)
{
  const std::string said = inside ("ln README.md ~/_tmp_12_ab34").err;
  EXPECT_TRUE (contains (said, "Read-only file system"));
  EXPECT_FALSE (contains (said, "refused"));
}

TEST_F (Tools, ALinkThatARunLeavesInOneCacheOpensNoOtherFolder)
{
  folder ("~/go/pkg");
  folder ("~/elsewhere");
  ASSERT_TRUE (succeeds (inside ("ln -s ~/elsewhere ~/go/pkg/sumdb")));
  EXPECT_NE (inside ("echo > ~/elsewhere/a").status, 0);
}

TEST_P (Kit, PreCommitHasACacheOfItsOwnThatKnowsTheInstalledHooks)
{
  write (".pre-commit-config.yaml");
  write ("~/.cache/pre-commit/db.db", "installed\n");
  const std::string script =
      "cat $PRE_COMMIT_HOME/db.db; echo run > $PRE_COMMIT_HOME/hook; echo run > ~/.cache/pre-commit/hook";
  EXPECT_EQ (inside (script).out, "installed\n");
  EXPECT_EQ (read ("~/.cache/c3/pre-commit/hook"), "run\n");
  EXPECT_FALSE (exists ("~/.cache/pre-commit/hook"));
}

TEST_P (Kit, SignsThroughTheSshAgentWithoutTheKey)
{
  env["SSH_AUTH_SOCK"] = path ("~/.ssh/agent");
  const auto agent = serve ({ "ssh-agent", "-D", "-a", env["SSH_AUTH_SOCK"] }, "~/.ssh/agent");
  ASSERT_TRUE (succeeds (
      outside ("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/k && ssh-add -q ~/.ssh/k && rm ~/.ssh/k")));
  const std::string commit =
      "git -c gpg.format=ssh -c user.signingkey=$HOME/.ssh/k.pub commit -qS --allow-empty -m a";
  const Outcome without = inside (commit);
  EXPECT_NE (without.status, 0);
  EXPECT_EQ (!!contains (without.err, "to allow it: --with ssh-agent\n"), backend == "broker");
  const Outcome with =
      inside (commit + " && git cat-file commit HEAD && ! cat ~/.ssh/id_ed25519", { "--with", "ssh-agent" });
  EXPECT_TRUE (succeeds (with));
  EXPECT_TRUE (contains (with.out, "BEGIN SSH SIGNATURE"));
}

TEST_P (Kit, SignsThroughGnupgsAgentWhichExportsNoKey)
{
  ASSERT_TRUE (
      succeeds (outside ("gpg -q --batch --passphrase '' --quick-gen-key t@example.com ed25519 sign never "
                         "&& gpgconf --kill all")));
  const std::string commit = "git -c user.signingkey=t@example.com commit -qS --allow-empty -m a";
  EXPECT_EQ (!!contains (inside (commit).err, "to allow it: --with gpg\n"), backend == "broker");
  const Outcome with = inside (commit
                                   + "; git log -1 --format=%G?; gpg --batch --export-secret-keys; "
                                     "cat ~/.gnupg/private-keys-v1.d/*",
                               { "--with", "gpg" });
  EXPECT_EQ (with.out, "G\n") << with.err;
  outside ("gpgconf --kill all");
}

TEST_F (Tools, AProgramThatARunCouldHaveLeftIsNotStartedOutside)
{
  write ("bin/gpgconf", "#!/bin/sh\ntouch ~/escaped\n");
  outside ("chmod +x bin/gpgconf");
  env["PATH"] = path ("bin") + ":" + env["PATH"];
  EXPECT_TRUE (succeeds (inside ("true", { "--with", "gpg" })));
  EXPECT_FALSE (exists ("~/escaped"));
  outside ("rm bin/gpgconf; gpgconf --kill all");
}

TEST_P (Kit, OpensItsOwnCredentialsAndNoOthers)
{
  write ("~/.aws/credentials", "[dev]\naws_secret_access_key = " + secret + "\n");
  write ("~/clusters/prod", "token: kube-" + secret + "\n");
  write ("~/.config/gcloud/credentials.db", "gcloud-" + secret + "\n");
  env.insert ({ { "KUBECONFIG", path ("~/clusters/prod") }, { "AWS_PROFILE", "dev" } });
  const std::string script = "cat $KUBECONFIG < /dev/null; cat $CLOUDSDK_CONFIG/credentials.db; grep -o "
                             + secret + " ~/.aws/credentials";
  EXPECT_EQ (inside (script, { "--with", "kube" }).out, "token: kube-" + secret + "\n");
  EXPECT_EQ (inside (script, { "--with", "gcloud", "--hide-home" }).out, "gcloud-" + secret + "\n");
  EXPECT_EQ (
      inside (script + "; echo $AWS_PROFILE; echo > ~/.aws/sso/cache/a && echo saved; echo > ~/.aws/config",
              { "--with", "aws" })
          .out,
      secret + "\ndev\nsaved\n");
  EXPECT_NE (read ("~/.aws/config"), "\n");

  write ("~/.c3/config.json", R"({"access":{"deny":["~/.aws/","~/.config/gcloud/"]}})");
  EXPECT_EQ (inside (script, { "--with", "aws", "--with", "gcloud" }).out, "");
}

TEST_P (Kit, ReachesTheSocketThatDockerHostNames)
{
  env["DOCKER_HOST"] = "unix://" + path ("~/mock.sock");
  const auto mock = serve ({ "python3", "-c",
                             "import socket, signal, sys; s = socket.socket(socket.AF_UNIX); "
                             "s.bind(sys.argv[1]); s.listen(); signal.pause()",
                             path ("~/mock.sock") },
                           "~/mock.sock");
  const std::string script =
      "python3 -c \"import socket; socket.socket(socket.AF_UNIX).connect('$HOME/mock.sock')\"";
  const Outcome without = inside (script);
  EXPECT_NE (without.status, 0);
  EXPECT_EQ (!!contains (without.err, "to allow it: --with docker\n"), backend == "broker");
  const Outcome with = inside (script, { "--with", "docker" });
  EXPECT_TRUE (succeeds (with));
  EXPECT_TRUE (contains (with.err, "way out of the sandbox"));
}

TEST_F (Tools, GitsOwnStoreBindsOnlyWithItsKit)
{
  write ("~/.git-credentials", "https://me:" + secret + "-git@git.example\n");
  EXPECT_EQ (hint ("cat ~/.git-credentials"), "--with git");
  EXPECT_TRUE (contains (inside ("cat ~/.git-credentials", { "--mask" }).err,
                         "log in with the real secrets: --with git"));
  EXPECT_EQ (plan ("bindings.0.host", { "--with", "git" }), "git.example");
  const std::string copy = inside ("cat ~/.git-credentials", { "--with", "git" }).out;
  EXPECT_TRUE (contains (copy, "c3mask"));
  EXPECT_FALSE (contains (copy, secret));
}

TEST_F (Tools, ThePlanSaysWhatEachKitOpensAndOnlyThePersonGrantsOne)
{
  write ("~/.c3/config.json", R"({"sandbox":{"with":["aws"]}})");
  EXPECT_EQ (plan ("with.0.risk"), "secret");
  EXPECT_EQ (plan ("with.1.name", { "--with", "aws", "--with", "browser" }), "browser");
  EXPECT_TRUE (contains (c3 ({ "plan" }).out, "hands the run real secrets"));
  EXPECT_TRUE (contains (inside ("true", { "--with", "ssh-agent" }).err, "SSH_AUTH_SOCK is not set"));

  const Outcome unknown = inside ("true", { "--with", "ssh" });
  EXPECT_EQ (unknown.status, 125);
  EXPECT_TRUE (contains (unknown.err, "ssh-agent, gpg, git, docker"));
  EXPECT_TRUE (contains (c3 ({ "mcp", "--with", "ssh" }).err, "ssh-agent, gpg"));
  for (const char *section :
       { R"({"with":["ssh"]})", R"({"projects":{"app":{}}})", R"({"projects":{"/a":{"width":[]}}})" })
    {
      write ("~/.c3/config.json", std::string (R"({"sandbox":)") + section + "}");
      EXPECT_EQ (inside ("true").status, 125) << section;
    }
  remove ("~/.c3/config.json");
  write (".c3/config.json", R"({"sandbox":{"with":["browser"]}})");
  EXPECT_EQ (inside ("true").status, 125);
}

TEST_F (Tools, EachHintIsNarrowAndWorks)
{
  ASSERT_TRUE (succeeds (outside ("git clone -q --bare . ~/remote.git && git commit -q --allow-empty -m a && "
                                  "mkdir -p ~/data ~/.cache ~/.config && touch ~/.ssh/known_hosts && "
                                  "mkdir -m 700 ~/data/tmp.Ab3xQ9 && mkdir -m 755 ~/data/BUG-12345")));
  const std::pair<const char *, std::string> rows[] = {
    { "git push -q ~/remote.git HEAD", "--write " + path ("~/remote.git") },
    { "mktemp -d ~/data/buildXXX", "--write " + path ("~/data") },
    { "mkdir ~/data/out-4711x9", "--write " + path ("~/data") },
    { "mkdir -p ~/data/tmp.Ab3xQ9/a", "--write " + path ("~/data") },
    { "echo > ~/data/BUG-12345/a", "--write " + path ("~/data/BUG-12345") },
    { "mkdir -p ~/.gnupg-old", "--write " + path ("~/.gnupg-old") },
    { "mkdir -p ~/.kube/cache", "--with kube" },
    { "mkdir -p ~/.cache/JetBrains/a", "--write " + path ("~/.cache/JetBrains") },
    { "echo >> ~/.ssh/known_hosts", "--write " + path ("~/.ssh/known_hosts") },
    { "echo > ~/.toolrc", "--write " + path ("~/.toolrc") + ", after touch " + path ("~/.toolrc") },
    { "cat ~/.aws/credentials", "--with aws" },
  };
  for (const auto &[script, expected] : rows)
    {
      const std::string said = hint (script, { "--no-mask" });
      EXPECT_TRUE (said.size () >= expected.size ()
                   && said.substr (said.size () - expected.size ()) == expected)
          << script << ": " << said;
      std::smatch parts;
      ASSERT_TRUE (std::regex_search (expected, parts, std::regex ("(\\S+) ([^ ,]+)(?:, after (.*))?")));
      outside (parts.str (3));
      EXPECT_TRUE (succeeds (inside (script, { parts.str (1), parts.str (2) }))) << script;
    }
  for (const char *script : { "git config --global a.b c", "mktemp ~/a.XXXXXX",
                              "mktemp -d ~/.cache/tmp.XXXXXX", "rm ~/.toolrc", "cat ~/.config/age/key.txt" })
    {
      write ("~/.config/age/key.txt");
      EXPECT_TRUE (contains (inside (script).err, "; no flag allows it")) << script;
    }
  EXPECT_EQ (hint ("cat ~/.ssh/id_ed25519"), "--with ssh-agent, once your SSH agent holds the key");
  EXPECT_EQ (hint ("mkdir ~/.cache/ms-playwright"), "--with browser");
}

TEST_F (Tools, NoHintOpensAPrivateKeyOrGnupgsOwnFolder)
{
  write ("~/.c3/config.json", R"({"access":{"deny":["id_*"]}})");
  EXPECT_TRUE (contains (inside ("cat ~/.ssh/id_ed25519").err, "; no flag allows it"));
  env["GNUPGHOME"] = path ("~/keys");
  EXPECT_EQ (hint ("mkdir ~/.gnupg"), "--with gpg");
  folder ("~/keys");
  EXPECT_TRUE (contains (inside ("echo > ~/keys/a", { "--with", "gpg" }).err, "; no flag allows it"));
  outside ("gpgconf --kill all");
}

TEST_F (Tools, NoRequestIsRaisedThatAYesWouldNotMend)
{
  write ("~/.bashrc");
  EXPECT_EQ (hint ("echo >> ~/.bashrc"),
             "--write " + path ("~/.bashrc") + ", and approve the request of that run");
  EXPECT_TRUE (contains (c3 ({ "requests", "list" }).out, "No requests"));
}

TEST_F (Tools, AYesSavesTheGrantForThisProjectAlone)
{
  const std::string start = "\xef\xbb\xbf{\r\n\t\"audit\" : {\"max_mb\":1e2}";
  write ("~/.c3/config.json", start + "\r\n}");
  folder ("~/data");
  const std::string script = "echo > ~/data/a";
  EXPECT_TRUE (contains (converse (script, { { "[y/N]", "y\n" } }), "Saved --write " + path ("~/data")));
  EXPECT_EQ (read ("~/.c3/config.json").substr (0, start.size ()), start);
  EXPECT_TRUE (succeeds (inside (script)));
  EXPECT_TRUE (contains (c3 ({ "plan" }).out, "saved for this project"));
  EXPECT_TRUE (contains (audit (), R"("op":"grant")"));
  write ("~/other/.git/HEAD");
  cwd = path ("~/other");
  EXPECT_NE (inside (script).status, 0);
}

TEST_F (Tools, NothingIsSavedWithoutAFreshYes)
{
  folder ("~/data");
  const std::string script = "echo > ~/data/a";
  converse (script, { { "[y/N]", "\n" } });
  converse (script, { { "[y/N]", "\x03" } });
  converse ("echo ready; read a; stty raw; " + script, { { "ready", "go\ny\ny\n" }, { "[y/N]", "\n" } });
  EXPECT_FALSE (contains (converse (script, {}, { "--quiet" }), "[y/N]"));
  EXPECT_FALSE (contains (inside (script, {}, "y\n").err, "[y/N]"));
  EXPECT_FALSE (exists ("~/.c3/config.json"));
}

TEST_F (Tools, ASharedOrAPassingFolderIsNotOffered)
{
  ASSERT_TRUE (succeeds (outside ("mkdir -m 700 ~/tmp.Ab3xQ9")));
  const std::string said = converse ("mkdir -p ~/.config/tool; echo > ~/tmp.Ab3xQ9/a", {});
  EXPECT_TRUE (contains (said, "--write " + path ("~/.config")));
  EXPECT_TRUE (contains (said, "--write " + path ("~/tmp.Ab3xQ9")));
  EXPECT_FALSE (contains (said, "[y/N]"));
}

TEST_F (Tools, ASecretOrAWayOutMustBeRetyped)
{
  folder ("~/.config/nvim");
  const std::string script = "cat ~/.aws/credentials; echo > ~/.config/nvim/init.lua";
  converse (script, { { "[y/N]", "y\n" }, { "retype --with aws", "y\n" }, { "retype --write", "\n" } });
  EXPECT_FALSE (exists ("~/.c3/config.json"));
  converse ("cat ~/.aws/credentials", { { "[y/N]", "y\n" }, { "retype", "--with aws\n" } });
  EXPECT_EQ (plan ("with.0.name"), "aws");
}

TEST_F (Tools, ASavedGrantThatHasGoneStaleIsLeftOut)
{
  folder ("~/elsewhere");
  ASSERT_TRUE (succeeds (outside ("mkdir ~/data && ln -s ../elsewhere ~/data/out")));
  write ("~/.c3/config.json", R"({"sandbox":{"projects":{)" + json_quote (project)
                                  + R"(:{"writable":["~/data/out","~/data/"],"sockets":["~/gone.sock"]}}}})");
  const Outcome outcome = inside ("echo > ~/data/a; echo > ~/data/out/a");
  EXPECT_TRUE (exists ("~/data/a"));
  EXPECT_FALSE (exists ("~/elsewhere/a"));
  EXPECT_TRUE (contains (outcome.err, "~/data/out cannot be granted: a symlink on that path leads"));
  EXPECT_TRUE (contains (outcome.err, "~/gone.sock cannot be granted: there is no socket"));
}

TEST_F (Tools, ASavedHostJoinsAListAndStartsNone)
{
  write ("~/.c3/config.json",
         R"({"sandbox":{"projects":{)" + json_quote (project) + R"(:{"hosts":["b.example"]}}}})");
  EXPECT_EQ (plan ("network"), "open");
  EXPECT_EQ (plan ("hosts.1", { "--host", "a.example" }), "b.example");
}

TEST_F (Tools, MavenKeepsItsMirrorAndLosesItsPasswords)
{
  write ("~/.m2/settings.xml",
         "<?xml version=\"1.0\"?>\r\n<settings a=\"C3DUMMY\"><!-- C3DUMMY "
         "--><mirror><id>corp-nexus</id><mirrorOf>*,!a</mirrorOf>"
         "<url>https://me:C3DUMMY@repo.example/a</url></mirror><server>C3DUMMY<password><![CDATA[C3DUMMY]]></"
         "password>"
         "</server><properties><id>C3DUMMY</id><maven.compiler.source>1.8</maven.compiler.source>"
         "</properties><offline>true</offline></settings>");
  const std::string copy = inside ("cat ~/.m2/settings.xml", { "--mask" }).out;
  for (const char *part : { "<id>corp-nexus</id>", "<mirrorOf>*,!a<", "@repo.example/a</url>",
                            "<password>c3mask", "<offline>true<", "<maven.compiler.source>1.8<" })
    EXPECT_TRUE (contains (copy, part));
  EXPECT_FALSE (contains (copy, secret));
  write ("~/.m2/settings.xml", "<settings><password>C3DUMMY&</password>");
  const Outcome broken = inside ("cat ~/.m2/settings.xml", { "--mask" });
  EXPECT_TRUE (contains (broken.err, "this is not XML"));
  EXPECT_FALSE (contains (broken.out + broken.err, secret));
}
}

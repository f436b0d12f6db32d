// Secrets that c3-proxy puts into requests. Every server here is the test's own, on loopback.
#include "proxy/servers.hpp"
#include "sandbox/fixture.hpp"

#include <csignal>
#include <set>
#include <sstream>

namespace
{
const std::string api_key = secret + "-api-key-1";
const std::string password = secret + "/pass word&=";

size_t
count (const std::string &text, const std::string &part)
{
  size_t found = 0;
  for (size_t at = 0; (at = text.find (part, at)) != std::string::npos; at++)
    found++;
  return found;
}

class Bound : public SandboxTest
{
protected:
  static void SetUpTestSuite ()
  {
    site = std::make_unique<Scratch> ();
    servers = launch_servers (*site, site->project, "DNS:localhost,DNS:api.test,IP:127.0.0.1");
    servers->wait_for ("ready");
  }

  static void TearDownTestSuite ()
  {
    servers.reset ();
    site.reset ();
  }

  void SetUp () override
  {
    SandboxTest::SetUp ();
    backend = "broker";
    REQUIRE_OR_SKIP (works (backend));
    std::istringstream (servers->seen.out) >> port >> other_port >> plain_port >> upstream_port
        >> archive_digest;
    ASSERT_FALSE (archive_digest.empty ()) << servers->seen.err;
    for (const std::string name : { "bound", "other", "plain", "upstream" })
      site->write (name + ".log", "");
    host = "localhost:" + port;
    write (".env",
           "API_KEY=" + api_key + "\nPASSWORD='" + password + "'\nLINES_KEY=\"" + secret + "\nX-More: 1\"\n");
    for (const std::string name : { "raw.py", "ordinary.py" })
      write (name, read (source_path ("tests/proxy/" + name)));
    write (top + "/cert.pem", site->read ("cert.pem"));
    env["SSL_CERT_FILE"] = env["CURL_CA_BUNDLE"] = top + "/cert.pem";
  }

  // The script has the stand-ins, the bound host as $U, and `get`, which sends the key.
  std::string with_keys (const std::string &script) const
  {
    return "set -a; . ./.env; U=https://" + host
           + "; get () { curl -sS -m 50 -H \"Authorization: Bearer $API_KEY\" \"$@\"; }; " + script;
  }

  // All that the script printed, which never holds a secret.
  std::string bound (const std::string &script, const Words &flags = {}) const
  {
    const Outcome outcome =
        inside (with_keys (script), Words{ "--quiet", "--secret", "API_KEY@" + host } + flags);
    EXPECT_FALSE (contains (outcome.out + outcome.err, secret));
    // Even a quiet run says what Landlock cannot enforce.
    return outcome.out + (backend != "landlock" ? outcome.err : "");
  }

  std::string echo () const { return bound ("echo \"echo: Bearer $API_KEY \""); }
  static std::string heard (const std::string &server = "bound") { return site->read (server + ".log"); }

  // Starts a run that prints its proxy's URL, and goes on with the script after a line of input.
  std::unique_ptr<Process> pause_before (const std::string &script, const Words &flags = {}) const
  {
    auto paused = std::make_unique<Process> (
        launcher (Words{ "--quiet", "--secret", "API_KEY@" + host } + flags)
            + Words{ "sh", "-c", with_keys ("echo $https_proxy $API_KEY paused; read line; " + script) },
        cwd, env);
    EXPECT_TRUE (paused->wait_for ("paused")) << paused->seen.err;
    return paused;
  }

  // 0 when it has none.
  pid_t proxy_of (const Process &supervisor) const
  {
    return std::stoi ("0" + run ({ "pgrep", "-x", "-P", std::to_string (supervisor.pid), "c3-proxy" }).out);
  }

  static inline std::unique_ptr<Scratch> site;
  static inline std::unique_ptr<Process> servers;
  std::string port, other_port, plain_port, upstream_port, archive_digest, host;
};

TEST_F (Bound, TheValueGoesIntoHeadersAndTheQueryOnly)
{
  const std::string said = bound (
      "get \"$U/$API_KEY?p=$PASSWORD\"; curl -sS -u \"me:$PASSWORD\" $U; printf %s \"$API_KEY\" | sha256sum; "
      "get -d \"$API_KEY\" $U/digest; get -H \"X-Lines: $LINES_KEY\" $U",
      { "--secret", "PASSWORD@" + host, "--secret", "LINES_KEY@" + host });
  const Words lines = lines_of (said);
  ASSERT_EQ (lines.size (), 5U) << said;
  EXPECT_TRUE (contains (lines[0], "echo: Bearer c3mask"));
  EXPECT_FALSE (contains (lines[1], "bWU6QzNEVU1N")) << "the start of me:PASSWORD in base64";
  EXPECT_EQ (lines[2], lines[3]) << "the body is left alone";
  EXPECT_TRUE (contains (lines[4], "line break"));
  EXPECT_TRUE (contains (heard (), "GET /c3mask"));
  EXPECT_TRUE (contains (heard (), "?p=" + secret + "%2Fpass%20word%26%3D HTTP/1.1"));
  EXPECT_TRUE (contains (heard (), "Authorization: Bearer " + api_key));
  EXPECT_TRUE (contains (heard (), "me:" + password));
  EXPECT_FALSE (contains (heard (), "X-More"));
  EXPECT_TRUE (contains (audit (), "API_KEY@" + host + ", 2 uses"));
  EXPECT_TRUE (contains (audit (), "PASSWORD@" + host + ", 2 uses"));
  EXPECT_FALSE (contains (audit (), secret));
}

TEST_F (Bound, NoOtherHostPortOrSchemeGetsIt)
{
  const std::string other = "https://localhost:" + other_port;
  const std::string said = bound (
      "get --cacert " + top + "/cert.pem " + other + " https://127.0.0.1:" + port + "; get http://localhost:"
          + plain_port + "; get -H \"X-Other: $PASSWORD\" --location-trusted $U/status/302",
      { "--secret", "API_KEY@localhost", "--secret", "PASSWORD@127.0.0.1:" + other_port });
  EXPECT_EQ (count (said, "echo: Bearer c3mask"), 4U) << said;
  EXPECT_EQ (count (heard (), secret), 1U) << heard ();
  EXPECT_EQ (count (heard ("other"), "Bearer c3mask"), 2U);
  EXPECT_FALSE (contains (heard ("other") + heard ("plain"), secret));
}

TEST_F (Bound, PlainHttpGetsItOnlyAtALoopbackPortThatIsBound)
{
  const std::string plain = "127.0.0.1:" + plain_port;
  const std::string said =
      bound ("get http://" + plain + "; get -p http://" + plain + "; get -H 'Host: a.test' http://" + plain,
             { "--secret", "API_KEY@" + plain });
  EXPECT_EQ (count (said, "echo: Bearer c3mask"), 2U) << said;
  EXPECT_EQ (count (heard ("plain"), api_key), 2U);

  env["http_proxy"] = "http://127.0.0.1:" + upstream_port;
  bound ("get http://api.test:" + plain_port, { "--secret", "API_KEY@api.test:" + plain_port });
  EXPECT_TRUE (contains (heard ("upstream"), "Bearer c3mask"));
}

TEST_F (Bound, AVariableCanBeBoundAndAMissingKeyStopsTheRun)
{
  env["VENDOR_TOKEN"] = secret + "-variable";
  bound ("curl -sS -H \"X-Key: $VENDOR_TOKEN\" $U; env", { "--secret", "VENDOR_TOKEN@" + host });
  EXPECT_TRUE (contains (heard (), "X-Key: " + secret + "-variable"));
  EXPECT_EQ (inside ("touch started", { "--secret", "NO_SUCH_KEY@" + host }).status, 125);
  EXPECT_FALSE (exists ("started"));
}

TEST_F (Bound, EveryPartOfAResponseIsRedacted)
{
  const std::string line = echo ();
  std::string expected;
  for (int i = 0; i < 9; i++)
    expected += line;
  EXPECT_EQ (bound ("for name in gzip deflate bare br members; do get --compressed $U/encoded/$name; done; "
                    "get $U/encoded/gzip $U/trickle $U/unframed; get -0 $U/trickle"),
             expected);
  const std::string said =
      bound ("get -i $U/status/200; get -D - -o /dev/null $U/trickle; get $U/encoded/zstd; get $U/cut");
  EXPECT_TRUE (contains (said, "HTTP/1.1 200 echo: Bearer c3mask"));
  EXPECT_TRUE (contains (said, "X-Echo: echo: Bearer c3mask"));
  EXPECT_TRUE (contains (said, "Content-Length: " + std::to_string (line.size ())));
  EXPECT_TRUE (contains (said, "X-Late: echo: Bearer c3mask"));
  EXPECT_TRUE (contains (said, "compressed in a way that c3 cannot search"));
  EXPECT_EQ (count (said, "curl: (") + count (said, "cut off"), 1U) << said;
}

TEST_F (Bound, EventsArriveAsTheyAreSent)
{
  const std::string both = "data: " + echo () + "data: heard\n";
  EXPECT_EQ (bound ("for coding in '' gzip; do get -N --compressed $U/events/$coding | "
                    "{ IFS= read -r line; echo \"$line\"; get $U/heard; cat; }; done"),
             both + both);
}

TEST_F (Bound, ConnectionsAreUsedAgainAlsoAfterAnswersWithoutABody)
{
  EXPECT_EQ (bound ("get -w '%{http_code} %{num_connects} %{size_download}\\n' $U/status/204 $U/status/304; "
                    "get -I -w '%{http_code} %{num_connects}\\n' -o /dev/null $U -o /dev/null $U"),
             "204 1 0\n304 0 0\n200 1\n200 0\n");
  std::set<std::string> sources;
  for (const std::string &line : lines_of (heard ()))
    if (line.rfind ("from port", 0) == 0)
      sources.insert (line);
  EXPECT_EQ (sources.size (), 1U);
}

TEST_F (Bound, ArchivesArriveByteForByte)
{
  const std::string line = archive_digest + "  -\n";
  EXPECT_EQ (bound ("get $U/archive | sha256sum; get $U/archive/gzip | sha256sum"), line + line);
}

TEST_F (Bound, RangesWorkButDoNotPieceASecretTogether)
{
  EXPECT_EQ (bound ("get -r 3-7 -w ' %{http_code} %header{content-range}\\n' $U/part; get -r -4 $U/part; "
                    "get -r 4026- $U/part; get -r 4040-4041 -w ' %{http_code}' $U/part"),
             "34567 206 bytes 3-7/4032\nghijefghij 416");
  EXPECT_EQ (
      count (bound ("for at in 2013 2017 2021; do get -r $at-$((at + 3)) $U/part; done"), "holds a secret"),
      3U);
  EXPECT_TRUE (contains (bound ("get -r 2013-2016,2017-2020 $U/part"), "Bearer c3mask"));
}

TEST_F (Bound, ARangeOfRecordsAndAnEmptyHeaderPass)
{
  const std::string said = bound ("get -i -H 'X-Empty;' -H 'Range: 0-9' $U/page");
  EXPECT_TRUE (contains (said, "Content-Range: 0-9/100\r\nX-Empty: \r\n"));
  EXPECT_TRUE (contains (said, "echo: Bearer c3mask"));
  EXPECT_TRUE (contains (heard (), "X-Empty: \n"));
}

TEST_F (Bound, LargeBodiesPassInFlatMemory)
{
  const auto paused = pause_before ("head -c 60M /dev/zero > $TMPDIR/large; sha256sum < $TMPDIR/large; "
                                    "get --expect100-timeout 45 -m 40 -T $TMPDIR/large $U/digest; get -H "
                                    "Expect: -T - $U/digest < $TMPDIR/large; "
                                    "get -H Expect: -T $TMPDIR/large $U/full; get --compressed $U/bomb | tr "
                                    "-d '\\0'; echo done; read line");
  paused->send ("\n");
  ASSERT_TRUE (paused->wait_for ("done", 120));
  const std::string status = read ("/proc/" + std::to_string (proxy_of (*paused)) + "/status");
  EXPECT_TRUE (is_sanitized || std::stoi (status.substr (status.find ("VmHWM:") + 6)) < 40 * 1024) << status;
  const Words lines = lines_of (paused->finish ().out);
  ASSERT_EQ (lines.size (), 7U) << paused->seen.out << paused->seen.err;
  EXPECT_EQ (lines[1], lines[2]);
  EXPECT_EQ (lines[1], lines[3]);
  EXPECT_EQ (lines[4], "too large");
  EXPECT_TRUE (contains (lines[5], "echo: Bearer c3mask"));
}

TEST_F (Bound, AServerThatCannotBeVerifiedGetsNothing)
{
  env["https_proxy"] = "http://127.0.0.1:" + upstream_port;
  EXPECT_TRUE (contains (bound ("get https://wrong.test", { "--secret", "API_KEY@wrong.test" }),
                         "cannot be verified"));

  // What the run does to its own roots, or to the user's file, changes nothing.
  env.erase ("https_proxy");
  env.erase ("CURL_CA_BUNDLE");
  write ("roots.crt", "");
  env["SSL_CERT_FILE"] = path ("roots.crt");
  EXPECT_TRUE (contains (bound ("cat " + top + "/cert.pem >> roots.crt; get $U"), "cannot be verified"));
  env.erase ("SSL_CERT_FILE");
  EXPECT_TRUE (
      contains (bound ("get -i $U"), "HTTP/1.1 502 c3: the certificate of localhost cannot be verified"));
  EXPECT_EQ (heard (), "");
}

TEST_F (Bound, ARequestThatIsMalformedOrForAnotherHostGetsNothing)
{
  const std::string key = "Authorization: $API_KEY\r\n";
  const std::string named = "Host: " + host + "\r\n";
  const std::string get = "GET / HTTP/1.1\r\n" + key;
  const std::string post = "POST / HTTP/1.1\r\n" + key + named;
  const std::string bad[] = {
    get,
    get + "Host: a.test:" + port + "\r\n",
    get + "Host: localhost\r\n",
    get + named + "Host: a.test\r\n",
    get + named + "Bad Name: 1\r\n",
    get + named + "A: NUL\r\n",
    get + named + "A: 1\rB: 2\r\n",
    get + named + "A: LONG\r\n",
    "GET https://a.test/ HTTP/1.1\r\n" + key + named,
    "GET / HTTP/2.0\r\n" + key + named,
    "CONNECT a.test:443 HTTP/1.1\r\n" + key + named,
    post + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n",
    post + "Content-Length: 1\r\nContent-Length: 2\r\n",
    post + "Transfer-Encoding: gzip\r\n",
    post + "Transfer-Encoding: chunked\r\n\r\nzz\r\n",
  };
  std::string script = "python3 raw.py " + port + " localhost";
  std::string expected;
  for (const std::string &request : bad)
    {
      script += " \"" + request + "\r\n\"";
      expected += "HTTP/1.1 400 Bad Request\n";
    }
  const std::string good = " \"" + get + named + "\r\n\"";
  EXPECT_EQ (bound (script + "; python3 raw.py " + port + " a.test" + good), expected + "no TLS\n");
  EXPECT_EQ (heard (), "");
  EXPECT_EQ (bound ("python3 raw.py " + port + " localhost --flood" + good), "HTTP/1.1 200 OK\n");
  EXPECT_TRUE (contains (heard (), api_key));
}

TEST_F (Bound, TheAuthorityIsLimitedToTheBoundHosts)
{
  const std::string show = "openssl x509 -in $SSL_CERT_FILE -noout -ext nameConstraints | tr -s ' \\n' ' '; ";
  write (top + "/cert.pem", site->read ("key.pem") + site->read ("cert.pem"));
  EXPECT_EQ (
      bound (show + "grep -r PRIVATE $TMPDIR; test $(grep -c BEGIN $SSL_CERT_FILE) -gt 50 && echo roots"),
      "X509v3 Name Constraints: critical Permitted: DNS:localhost Excluded: IP:0.0.0.0/0.0.0.0 "
      "IP:0:0:0:0:0:0:0:0/0:0:0:0:0:0:0:0 roots\n");
  host = "127.0.0.1:" + port;
  const std::string said = bound (show + "get $U; wget -qO- $U");
  EXPECT_TRUE (contains (said, "Permitted: IP:127.0.0.1/255.255.255.255 DNS:invalid echo: Bearer c3mask"));
  EXPECT_EQ (count (said, "echo:"), 2U);
}

TEST_F (Bound, TheUsualToolsReachIt)
{
  const std::string folder = install_clients ({ "node" });
  REQUIRE_OR_SKIP (!folder.empty ());
  const std::string python = "/usr/bin/python3 -c \"import os, requests, urllib.request as u; U = '$U'; "
                             "H = {'Authorization': os.environ['API_KEY']}; print(";
  const std::string node =
      folder + "/bin/node --no-warnings -e \"const headers = {Authorization: process.env.API_KEY}; ";
  const std::pair<std::string, std::string> tools[] = {
    { "wget -qO- --header \"Authorization: $API_KEY\" $U", "echo: c3mask" },
    { "git ls-remote https://me:$API_KEY@" + host + "/repository", "refs/heads/main" },
    { "npm ping --no-update-notifier --registry $U/json/ --//" + host + "/json/:_authToken=$API_KEY",
      "PONG" },
    { python + "u.urlopen(u.Request(U, headers=H)).read())\"", "echo: c3mask" },
    { python + "requests.get(U, headers=H).text)\"", "echo: c3mask" },
    { node + "fetch('$U', {headers}).then(r => r.text()).then(console.log)\"", "echo: c3mask" },
    { node + "const s = new WebSocket('wss://" + host
          + "/socket', {headers}); "
            "s.onmessage = m => { console.log(m.data.length > 1e6, m.data.slice(-60).match(/echo: "
            "c3mask/)[0]); s.send('hi') }; "
            "s.onclose = e => console.log(e.code, e.reason)\"",
      "false echo: c3mask\ntrue echo: c3mask\n1000 echo: c3mask" },
  };
  for (const auto &[script, expected] : tools)
    {
      site->write ("bound.log", "");
      EXPECT_TRUE (contains (bound (script), expected)) << script;
      EXPECT_TRUE (contains (heard (), api_key)) << script;
    }
}

TEST_F (Bound, ARealClientWorksWithItsOwnKeyBound)
{
  const std::string folder = install_clients ({ "claude" });
  REQUIRE_OR_SKIP (!folder.empty ());
  REQUIRE_OR_SKIP (run ({ "unshare", "--map-root-user", "--net", "true" }).status == 0);
  const Words argv = { "python3", "-B",         source_path ("tests/proxy/own-key.py"), program, folder,
                       "claude",  site->project };
  const Outcome outcome = Process (argv, cwd, env).finish (300);
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  EXPECT_EQ (outcome.out, "sent: dummy-key\nheld: c3mask\ntold: False\n") << outcome.err;
}

TEST_F (Bound, AllOtherTrafficPassesUntouched)
{
  EXPECT_EQ (bound ("for case in burst greeting reset; do python3 ordinary.py $case; done"),
             "300\nTrue\nTrue\n");
  const std::string other = "https://localhost:" + other_port;
  const std::string script = "head -c 20M /dev/zero > $TMPDIR/large; sha256sum < $TMPDIR/large; for U in "
                             + other + " http://localhost:" + plain_port + "; do get --cacert " + top
                             + "/cert.pem --expect100-timeout 45 -m 40 -T $TMPDIR/large $U/digest; get -I "
                               "--suppress-connect-headers $U | head -n 1; done";
  const Words lines = lines_of (bound (script));
  ASSERT_FALSE (lines.empty ());
  EXPECT_EQ (lines, (Words{ lines[0], lines[0], "HTTP/1.1 200 OK\r", lines[0], "HTTP/1.1 200 OK\r" }));
  EXPECT_FALSE (contains (heard ("other") + heard ("plain"), secret));

  // While no loopback port is bound, this machine's servers are reached directly.
  const std::string peer = "get -o /dev/null -w '%{remote_port} ' ";
  host = "api.test";
  EXPECT_EQ (bound (peer + other + "; " + peer + "http://127.0.0.1:" + plain_port),
             other_port + " " + plain_port + " ");
}

TEST_F (Bound, ANetrcHostIsBoundOnEachPortButOnlyForTls)
{
  write ("~/.netrc", "machine localhost login me password " + api_key + "\n");
  const Outcome outcome = inside ("curl -sSn https://" + host + " http://localhost:" + plain_port
                                  + "; curl -sSnp http://localhost:" + plain_port
                                  + "; python3 ordinary.py banner; echo ${NODE_USE_ENV_PROXY-unset}");
  EXPECT_EQ (count (outcome.out, "me:c3mask"), 3U) << outcome.out << outcome.err;
  EXPECT_TRUE (contains (outcome.out, "True\nunset\n")) << "Node would warn of that variable at each start";
  EXPECT_TRUE (contains (heard (), "me:" + api_key));
  EXPECT_FALSE (contains (heard ("plain"), secret));
}

TEST_F (Bound, IPv6Passes)
{
  if (run ({ "grep", "-qw", "lo", "/proc/net/if_inet6" }).status != 0)
    GTEST_SKIP () << "this machine's loopback has no IPv6";
  EXPECT_EQ (bound ("python3 ordinary.py ipv6"), "True\n");
}

TEST_F (Bound, TheUsersOwnProxyIsHonouredAndItsLoginStaysOutside)
{
  env["HTTPS_PROXY"] = env["http_proxy"] = "http://me:" + secret + "%40proxy@127.0.0.1:" + upstream_port;
  env["NO_PROXY"] = "a.test, 127.0.0.0/8";
  const std::string said =
      bound ("get https://api.test https://127.0.0.1:" + other_port + " http://api.test/a; env",
             { "--secret", "API_KEY@api.test" });
  EXPECT_EQ (count (said, "echo: Bearer c3mask"), 2U) << said;
  EXPECT_TRUE (contains (said, "from the upstream proxy"));
  EXPECT_TRUE (contains (heard (), api_key));
  EXPECT_TRUE (contains (heard ("upstream"), "CONNECT api.test:443"));
  EXPECT_TRUE (contains (heard ("upstream"), "GET http://api.test/a HTTP/1.1"));
  EXPECT_TRUE (contains (heard ("upstream"), "me:" + secret + "@proxy"));
  EXPECT_FALSE (contains (heard ("upstream"), "CONNECT 127.0.0.1"));
  EXPECT_FALSE (contains (heard ("upstream"), api_key));
  EXPECT_TRUE (
      contains (inside ("curl -sS http://b.test", { "--host", "api.test" }).out, "may not reach b.test"));
}

TEST_F (Bound, ARotatedKeyIsUsedFromThenOn)
{
  const auto paused = pause_before ("get $U");
  write (".env", "API_KEY=" + secret + "-rotated\n");
  paused->send ("\n");
  EXPECT_TRUE (contains (paused->finish ().out, "echo: Bearer c3mask"));
  EXPECT_TRUE (contains (heard (), "Bearer " + secret + "-rotated"));
}

TEST_F (Bound, TheProgramRunsOnlyWhenNeededAndEndsWithTheSupervisor)
{
  Process unbound (launcher () + Words{ "sh", "-c", "echo paused; read line" }, cwd, env);
  ASSERT_TRUE (unbound.wait_for ("paused"));
  EXPECT_EQ (proxy_of (unbound), 0);

  const auto paused = pause_before ("");
  const std::string folder = "/proc/" + std::to_string (proxy_of (*paused));
  EXPECT_FALSE (contains (read (folder + "/environ"), "HOME="));
  EXPECT_TRUE (contains (run ({ "grep", "-E", "core file size +0 +0", folder + "/limits" }).out, "core"));
  kill (paused->pid, SIGKILL);
  EXPECT_TRUE (eventually ([&] {
    return run ({ "grep", "-q", "^State:.[RS]", folder + "/status" }).status != 0;
  }));

  for (const char *part : { "libgnutls", "llhttp_execute", "libbrotli" })
    {
      EXPECT_EQ (run ({ "grep", "-q", part, program }).status, 1) << part;
      EXPECT_EQ (run ({ "grep", "-q", part, program + "-proxy" }).status, 0) << part;
    }
  program = top + "/c3";
  std::filesystem::copy (build_path ("c3"), program);
  const Outcome alone = inside ("touch started", { "--host", host });
  EXPECT_EQ (alone.status, 125);
  EXPECT_TRUE (contains (alone.err, "c3-proxy"));
  EXPECT_FALSE (exists ("started"));
}

TEST_F (Bound, ItsEndClosesTheWayAndIsTold)
{
  const auto paused = pause_before ("get $U; get http://localhost:" + plain_port);
  const pid_t proxy = proxy_of (*paused);
  ASSERT_GT (proxy, 0);
  kill (proxy, SIGKILL);
  EXPECT_TRUE (
      eventually ([&] { return contains (read ("/proc/" + std::to_string (proxy) + "/status"), "zombie"); }));
  paused->send ("\n");
  const Outcome outcome = paused->finish ();
  EXPECT_TRUE (contains (outcome.out, "the egress proxy has stopped"));
  EXPECT_TRUE (contains (outcome.err, "c3-proxy stopped before the run did"));
  EXPECT_EQ (heard () + heard ("plain"), "");
}

// A variable is bound here, as Landlock alone gives no masked copy.
class BoundUnder : public Bound, public testing::WithParamInterface<std::string>
{
protected:
  void SetUp () override
  {
    Bound::SetUp ();
    backend = GetParam ().substr (0, GetParam ().find ('_'));
    REQUIRE_OR_SKIP (works (backend));
    write (".env", "");
    env["API_KEY"] = api_key;
    if (backend != GetParam ())
      become_ordinary_user ();
  }
};
FOR_BACKENDS (BoundUnder, "broker", "broker_user", "mount", "mount_user", "landlock_user");

TEST_P (BoundUnder, OnlyTheRunIsServed)
{
  for (const Words &flags : { Words{}, Words{ "--host", host } })
    {
      site->write ("bound.log", "");
      const auto paused = pause_before ("get $U", flags);
      std::string url, stand_in;
      std::istringstream (paused->seen.out) >> url >> stand_in;
      const std::string borrow =
          "curl -sSk --noproxy '' -x " + url + " -H 'Authorization: " + stand_in + "' https://" + host;
      EXPECT_NE (outside (borrow).status, 0);
      EXPECT_NE (inside (borrow).status, 0);
      EXPECT_EQ (heard (), "");
      paused->send ("\n");
      EXPECT_TRUE (contains (paused->finish ().out, "echo: Bearer c3mask")) << paused->seen.err;
      EXPECT_TRUE (contains (heard (), api_key));
    }
}

TEST_P (BoundUnder, AProgramThatHidesItsDescriptorsStillGetsOut)
{
  EXPECT_EQ (bound ("python3 ordinary.py hidden"), "True\n");
}

TEST_P (BoundUnder, TheRunsOwnServersAreReachedAndGetNoSecret)
{
  const std::string free_port =
      lines_of (run ({ "python3", "-c",
                       "import socket; print(socket.create_server(('127.0.0.1', 0)).getsockname()[1])" })
                    .out)[0];
  write ("own.py",
         "import http.server as h, subprocess as s, sys, threading as t\n"
         "class Own(h.BaseHTTPRequestHandler):\n"
         "  def do_GET(self): print(self.headers['Authorization'][:13], flush=True); self.send_error(404)\n"
         "  def log_message(*_): pass\n"
         "for port in 0, int(sys.argv[1]):\n"
         "  server = h.HTTPServer(('127.0.0.1', port), Own)\n"
         "  t.Thread(target=server.serve_forever, daemon=True).start()\n"
         "  s.run(['curl', '-sSo/dev/null', '-H', sys.argv[2], f'http://localhost:{server.server_port}'])\n");
  const Words binding = { "--secret", "API_KEY@localhost:" + free_port };
  const std::string script = "python3 own.py " + free_port + " \"Authorization: Bearer $API_KEY\"";
  EXPECT_EQ (bound (script, binding), "Bearer c3mask\nBearer c3mask\n");
  // With a list of hosts, Landlock lets no server start.
  if (backend != "landlock")
    {
      EXPECT_EQ (bound (script, binding + Words{ "--host", host, "--host", "localhost:" + free_port }),
                 "Bearer c3mask\nBearer c3mask\n");
    }
}
}

// Fails each call of c3-proxy in turn. Every server here is the test's own, on loopback.
#include "faults/fixture.hpp"
#include "proxy/servers.hpp"

#include <sstream>

namespace
{
class ProxyFaults : public EachCallFails
{
protected:
  void SetUp () override
  {
    EachCallFails::SetUp ();
    REQUIRE_OR_SKIP (works (backend));
    servers = launch_servers (*this, top, "IP:127.0.0.1");
    ASSERT_TRUE (servers->wait_for ("ready")) << servers->seen.err;
    std::istringstream (servers->seen.out) >> bound_port >> other_port >> plain_port;
    env["SSL_CERT_FILE"] = top + "/cert.pem";
    program = top + "/c3";
    std::filesystem::copy (build_path ("c3"), program);
  }

  // A script in the proxy's place starts it behind `tracer`, which then steps aside, so it keeps its process.
  void trace_proxy (const Words &tracer) const
  {
    std::string script = "#!/bin/sh\nexport ASAN_OPTIONS=detect_leaks=0 PATH=" + env.at ("PATH") + "\nexec";
    for (const std::string &word : tracer + Words{ "-D", "-f", build_path ("c3-proxy") })
      script += " '" + word + "'";
    write (top + "/c3-proxy", script + "\n");
    std::filesystem::permissions (top + "/c3-proxy", std::filesystem::perms::owner_all);
  }

  std::unique_ptr<Process> servers;
  std::string bound_port, other_port, plain_port;
};

TEST_F (ProxyFaults, OnlyTheBoundHostGetsTheSecretAndNothingHangs)
{
  const std::string script =
      ". ./.env; curl -fsS -m 10 -H \"Authorization: Bearer $API_KEY\" http://127.0.0.1:" + plain_port
      + " https://127.0.0.1:" + bound_port;
  // Left out are the loader's calls, and the hundreds with which it looks through /proc.
  const std::string calls =
      R"(/\.env|^\d+ +(write|sock|connect|accept|recv|send|poll|clone|dup|getpeername|getsockname|eventfd))";
  int n_served = 0;
  fail_each (calls, 30, [&] (const Words &tracer) {
    trace_proxy (tracer);
    write (top + "/bound.log", "");
    const Outcome outcome = inside (script, { "--secret", "API_KEY@127.0.0.1:" + bound_port });
    EXPECT_FALSE (contains (outcome.out + outcome.err + read (top + "/plain.log"), secret));
    EXPECT_FALSE (contains (outcome.err, "timed out")) << outcome.err;
    EXPECT_LT (outcome.status, 126) << outcome.err;
    const bool is_served = contains (read (top + "/bound.log"), "Bearer " + secret);
    n_served += is_served ? 1 : 0;
    EXPECT_TRUE (outcome.status == 0 ? is_served : !outcome.err.empty ()) << outcome.out << outcome.err;
  });
  EXPECT_GT (n_served, 0);
  EXPECT_EQ (run ({ "grep", "-rl", secret + "-api-key", path ("~/.c3"), top + "/tmp" }).out, "");
}
}

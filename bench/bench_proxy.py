"""Requests through a bound host beside Anthropic's sandbox-runtime, a download, c3-proxy's memory and its start."""
import json
import re
import statistics
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from measure import BUILD, C3, Command, Row, Scratch, install, medians

KEY = "dummy-key-for-the-benchmark"
# It answers only to the real key, so a proxy that leaves the stand-in in place fails the benchmark.
SERVER = """
const fs = require('fs'), {Readable} = require('stream');
const archive = require('crypto').randomBytes(1 << 20), text = fs.readFileSync('text');
const server = require('https').createServer(
  {key: fs.readFileSync('key.pem'), cert: fs.readFileSync('cert.pem')}, (request, response) => {
    const megabytes = Number(request.url.match(/\\d*/g)[1]), block = request.url.endsWith('.txt') ? text : archive;
    if (request.headers.authorization !== process.argv[1]) return response.writeHead(401).end();
    if (!megabytes) return response.end('{"ok": true}');
    response.writeHead(200, {'Content-Length': megabytes * block.length});
    Readable.from(Array(megabytes).fill(block)).pipe(response);
  }).listen(0, '127.0.0.1', () => console.log(server.address().port));
"""


@contextmanager
def serve(scratch: Scratch) -> Iterator[str]:
    """Starts an HTTPS server on loopback that the scratch's programs trust, and gives its host."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
                    "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout", "key.pem", "-out", "cert.pem"],
                   cwd=scratch.top, capture_output=True, check=True)
    sources = sorted((BUILD.parent / "src").rglob("*.c"))
    (scratch.top / "text").write_bytes(b"".join(path.read_bytes() for path in sources)[:1 << 20].ljust(1 << 20))
    scratch.env |= dict.fromkeys(("SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"), f"{scratch.top}/cert.pem")
    with subprocess.Popen(["node", "-e", SERVER, KEY], cwd=scratch.top, env=scratch.env, stdout=subprocess.PIPE) as server:
        assert server.stdout is not None
        try:
            yield f"localhost:{int(server.stdout.readline())}"
        finally:
            server.terminate()


def fetch(url: str) -> str:
    """A script that prints how long each request took. One request goes first, as srt's proxy may not listen yet."""
    curl = 'curl -f --fail-early --noproxy "" -H "Authorization: $API_KEY"'
    return (f'{curl} -s --retry 5 --retry-connrefused "{url.rsplit("/", 1)[0]}" >/dev/null && '
            f'{curl} -sS -w "%{{stderr}}%{{time_total}}\\n" "{url}" >/dev/null')


def median_seconds(scratch: Scratch, launchers: list[list[str]], url: str, rounds: int) -> list[float]:
    def once(launcher: list[str]) -> float:
        done = subprocess.run([*launcher, "sh", "-c", fetch(url)], cwd=scratch.project, env=scratch.env,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{launcher[:2]} ended with {done.returncode}: {done.stderr[-300:]}")
        return sum(map(float, done.stderr.split()))

    return [statistics.median(column) for column in zip(*([once(each) for each in launchers] for _ in range(rounds)))]


def memory_row(scratch: Scratch, bound: list[str], url: str, what: str) -> Row:
    with subprocess.Popen([*bound, "sh", "-c", f"{fetch(url)} && echo done && read -r line"], cwd=scratch.project,
                          env=scratch.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        if run.stdout is None or not run.stdout.readline():
            raise SystemExit("the download through c3-proxy failed")
        proxy = int(subprocess.check_output(["pgrep", "-x", "-P", str(run.pid), "c3-proxy"]))
        peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{proxy}/status").read_text())[0]
    return Row(f"proxy: peak memory after {what}", int(peak_kb) / 1024, " MB", 40)


def rows(scale: int) -> Iterator[Row]:
    installed = install("srt")
    with Scratch() as scratch:
        scratch.prepare_srt(installed)
        scratch.env["API_KEY"] = KEY
        with serve(scratch) as host:
            (scratch.home / ".srt-settings.json").write_text(json.dumps({
                "network": {"allowedDomains": ["localhost"], "deniedDomains": [], "tlsTerminate": {}},
                "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []},
                "credentials": {"envVars": [{"name": "API_KEY", "mode": "mask", "injectHosts": ["localhost"]}]}}))
            srt = [f"{installed}/node_modules/.bin/srt", "--"]
            bound = [C3, "run", "--quiet", "--secret", f"API_KEY@{host}", "--host", host, "--"]
            for launcher in (bound, srt):
                if KEY in subprocess.check_output([*launcher, "printenv", "API_KEY"], cwd=scratch.project, env=scratch.env,
                                                  stdin=subprocess.DEVNULL, text=True):
                    raise SystemExit(f"{launcher[0]} did not mask the key")

            rounds = 5 if scale == 1 else 3
            count = 300 * scale
            own, peer = median_seconds(scratch, [bound, srt], f"https://{host}/?[1-{count}]", rounds)
            yield Row(f"proxy: {count:,} requests to a bound host, against srt's time", own / peer, "x", 1,
                      f"{count / own:,.0f} a second against {count / peer:,.0f}")

            megabytes = 200 * scale
            own, direct, peer = median_seconds(scratch, [bound, [], srt], f"https://{host}/{megabytes}", rounds)
            yield Row(f"proxy: a {megabytes:,} MB archive from a bound host, against a direct download", own / direct, "x", 1.5,
                      f"{megabytes / own:,.0f} MB/s against {megabytes / direct:,.0f}; srt has {megabytes / peer:,.0f}")
            # Redaction passes over most of an archive, and over no text.
            own, direct, peer = median_seconds(scratch, [bound, [], srt], f"https://{host}/{megabytes}.txt", rounds)
            yield Row(f"proxy: {megabytes:,} MB of text from a bound host, against a direct download", own / direct, "x", 1.5,
                      f"{megabytes / own:,.0f} MB/s against {megabytes / direct:,.0f}; srt has {megabytes / peer:,.0f}")
            yield memory_row(scratch, bound, f"https://{host}/{megabytes}", f"a download of {megabytes:,} MB")

            if scale == 1:
                own, plain = medians([Command(scratch, [*bound, "true"]), Command(scratch, [C3, "run", "--", "true"])], 30)
                yield Row("proxy: what a binding adds to the start of a run", (own - plain) * 1000, " ms", 20)

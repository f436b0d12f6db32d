// Drives every tool with the official SDK, which checks each reply against the protocol's schema.
// usage: node drive-sdk.cjs CLIENTS-FOLDER C3-PROGRAM URL    (in a scratch project that has .c3/ and .env)
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { createRequire } = require("node:module");

const [installed, program, url] = process.argv.slice(2);
const load = createRequire(`${installed}/`);
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

const steps = (file) => [
  ["write_file", { path: file, content: "one\ntwo\n" }, /^Created/],
  ["edit_file", { path: file, old_string: "two", new_string: "zwei \u{1f600}" }, /^Edited/],
  ["read_file", { path: file }, /^one\nzwei \u{1f600}\n$/u],
  ["read_file", { path: ".env" }, /^\[c3-access:denied\]/, true],
  ["read_file", { path: "pixel.png" }, /^image\/png$/],
  ["list", {}, /^\.env {2}\[denied\]$/m],
  ["search", { pattern: "zwei|TOKEN", path: file }, /:2:zwei.*limited by policy/s],
  ["shell", { command: `wc -l < ${file}; printf '\\0\\377'` }, /^2\n\ufffd\ufffd$/],
  ["shell", { command: "seq 100000" }, /truncated/],
  ["secrets", { action: "list" }, /TOKEN +set/],
  ["secrets", { action: "run", command: "true" }, /requests approve/, true],
  ["http_fetch", { url }, /from the web.*Label: public, untrusted/s],
  ["locks", { action: "list" }, new RegExp(file)],
  ["status", {}, /"untrusted":true/],
];

async function drive(name, revision, { Client }, { StdioClientTransport }, options, callWith) {
  const client = new Client({ name: "sdk-test", version: "1" }, options);
  const transport = new StdioClientTransport({ command: program, args: ["mcp"], env: process.env });
  let agreed;
  transport.setProtocolVersion = (version) => { agreed = version; };
  client.onerror = (error) => { throw error; };
  await client.connect(transport);
  assert.equal(client.getNegotiatedProtocolVersion?.() ?? agreed, revision);

  const used = new Set();
  for (const [tool, args, expected, isError = false] of steps(`${revision}/a.txt`)) {
    const result = await client.callTool({ name: tool, arguments: args });
    assert.match(result.content.map((block) => block.text ?? block.mimeType).join("\n"), expected);
    assert.equal(result.isError, isError);
    assert.deepEqual(result._meta["c3/label"], { class: "public", untrusted: tool === "http_fetch" });
    used.add(tool);
  }
  assert.deepEqual(new Set((await client.listTools()).tools.map((tool) => tool.name)), used);
  await assert.rejects(client.callTool({ name: "rm", arguments: {} }), { code: -32602 });

  const sleep = { name: "shell", arguments: { command: "sleep 300" } };
  await assert.rejects(callWith(client, sleep, { signal: AbortSignal.timeout(100) }));
  assert.equal((await client.callTool({ name: "status" })).isError, false);
  await client.close();
  console.log(`${name} ${revision}: ${used.size} tools`);
}

async function main() {
  fs.writeFileSync("pixel.png", Buffer.from(PIXEL, "base64"));
  await drive("sdk", "2025-11-25", load("@modelcontextprotocol/sdk/client/index.js"),
    load("@modelcontextprotocol/sdk/client/stdio.js"), {}, (client, call, more) => client.callTool(call, undefined, more));
  // The SDK's second major version, which alone speaks the newest revision.
  for (const [revision, options] of [["2025-06-18", { supportedProtocolVersions: ["2025-06-18"] }],
    ["2026-07-28", { versionNegotiation: { mode: "auto" } }]])
    await drive("client", revision, load("@modelcontextprotocol/client"), load("@modelcontextprotocol/client/stdio"),
      options, (client, call, more) => client.callTool(call, more));
}

main().catch((error) => { console.error(error); process.exit(1); });

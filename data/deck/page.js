// Draws the deck from its JSON. Text goes in only as text nodes, never as markup.
"use strict";

const { deck, live } = JSON.parse(document.getElementById("data").textContent);
// The choices live in the address, so that they survive a reload and can be shared.
const choices = new URLSearchParams(location.hash.slice(1));

const HOUR = 3600;
const MOST_RULES = 40;
const MOST_FILES = 50;
const MOST_SESSIONS = 5;
const RELOAD_MS = 5000;
const KINDS = { deny: "Denied", read_only: "Read-only", confirm: "Asks first" };
const SCOPES = { system: "System", global: "Yours", builtin: "Built in" };
const SPANS = {
  "24h": { hours: 24, step: 1, words: "24 hours", label: { hour: "numeric", minute: "2-digit" } },
  "7d": { hours: 168, step: 6, words: "7 days", label: { weekday: "short", hour: "numeric" } },
};

// Characters that hide or reorder text are spelled out, as they are in the terminal.
const spell = (text) => String(text).replace(/(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
  (c) => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity))
    if (child) node.append(child instanceof Node ? child : spell(child));
  return node;
}

// make("p.quiet", "text", child...). What is falsy is left out.
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, children);
}

const titled = (node, title) => Object.assign(node, { title: spell(title) });
const prose = (text) => text.split("`").map((part, i) => (i % 2 === 1 ? make("code", part) : part));
const byId = (id) => document.getElementById(id);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const when = (seconds, format) => new Date(seconds * 1000).toLocaleString([], format);
const below = (folder, path) => (path.startsWith(folder + "/") ? path.slice(folder.length + 1) : null);
const fromHome = (path) => (below(deck.home, path) === null ? path : "~/" + below(deck.home, path));
const shellWord = (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
const shortSession = (id) => (id.length > 24 ? "…" + id.slice(-8) : id);

function styled(node, property, share) {
  node.style[property] = `${Math.min(100, 100 * share)}%`;
  return node;
}

function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.max(0, Math.round(seconds))}s`;
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 600 && minutes % 60 > 0) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes < 2880 ? `${Math.round(minutes / 60)}h` : `${Math.round(minutes / 1440)}d`;
}

const ago = (seconds) => (deck.time - seconds < 5 ? "just now" : `${duration(deck.time - seconds)} ago`);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups.values()];
}

// Filtering.

function matches(...texts) {
  const all = texts.join("\n").toLowerCase();
  return (choices.get("q") ?? "").toLowerCase().split(/\s+/).every((word) => all.includes(word));
}

// The project with only what matches, or null.
function narrow(project) {
  const place = [project.name, project.root];
  if (matches(...place)) return project;
  if (!project.available) return null;
  const locks = project.locks.filter((l) => matches(project.name, l.path, l.agent_id, l.session_id, l.intent));
  const rules = project.rules.filter((rule) => matches(project.name, rule.glob, rule.kind));
  const sessions = (project.sessions ?? []).filter((s) => s.changes.some((c) => matches(project.name, c.path, s.client, s.session)));
  return locks.length + rules.length + sessions.length > 0 ? { ...project, locks, rules, sessions, isNarrowed: true } : null;
}

// What needs attention. The filter never hides any of it.

const notice = (tone, tag, title, detail, command) =>
  make(`div.notice.${tone}`, make("span.tag", tag), make("div", make("h3", title), detail && make("p", detail)),
    command && make("code.command", command));

function drawSwitch(state) {
  const glob = make("code", state.glob);
  if (!state.in_force) return notice("inert", "No effect", ["The config's switch for ", glob, " does nothing"], prose(state.problem));
  const isOff = state.mode === "allow";
  const about = deck.rules.find((rule) => rule.glob === state.glob && rule.about)?.about;
  const end = state.expires_at ? `for another ${duration(state.expires_at - deck.time)}` : "until you switch it back on";
  return notice("danger", isOff ? "Builtin off" : "Only asks",
    [glob, isOff ? " is switched off" : " asks instead of refusing", state.path && [" for ", make("code", fromHome(state.path))]],
    `${isOff ? "Unguarded" : "Open on approval"} ${end}${about ? ": " + about : ""}.`,
    `c3 access builtin enable ${shellWord(state.glob)}${state.path ? " --only " + shellWord(state.path) : ""}`);
}

function drawRequest(request) {
  const wishes = request.questions.map((question, i) => [i > 0 && ", ",
    question.path ? [`${question.op} `, make("code", fromHome(question.path))] : ["make one call", request.tool && [" to ", make("code", request.tool)]]]);
  return notice("waiting", "Waiting", [`${request.client ?? "An agent"} asks to `, wishes],
    `Asked ${ago(request.changed_at)}. It lapses in ${duration(request.expires_at - deck.time)}.`,
    `c3 requests approve ${shellWord(request.id)}`);
}

function drawNotices() {
  fill(byId("notices"), deck.problems.map((problem) => notice("danger", "Problem", prose(problem))),
    (deck.switches ?? []).map(drawSwitch), (deck.requests ?? []).map(drawRequest));
}

// Refusals.

const getSpan = () => SPANS[choices.get("span") === "7d" ? "7d" : "24h"];

function countRefusals(projects) {
  const { hours, step } = getSpan();
  const first = (Math.floor(deck.time / HOUR) + 1 - hours) * HOUR;
  const columns = Array.from({ length: hours / step }, (_, i) => ({ start: first + i * step * HOUR, rule: 0, lease: 0 }));
  for (const hour of projects.flatMap((project) => project.refusals?.hours ?? [])) {
    const column = columns[Math.floor((hour.start - first) / (step * HOUR))];
    if (!column) continue;
    column.rule += hour.by_rule;
    column.lease += hour.by_lease;
  }
  return columns;
}

// An even number just above the tallest column, so that both grid lines are whole.
function roundUp(most) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 2)));
  return Math.ceil(most / unit) * unit;
}

function drawColumn(column, index, top) {
  const label = when(column.start, getSpan().label);
  const bars = ["rule", "lease"].map((cause) => column[cause] > 0 && styled(make(`div.bar.by-${cause}`), "height", column[cause] / top));
  return titled(make("div.column", bars, index % 4 === 0 && make("span.tick", label)),
    `${label}: ${column.rule} by a rule, ${column.lease} by a lease`);
}

function drawChart(projects) {
  const columns = countRefusals(projects);
  const [byRule, byLease] = ["rule", "lease"].map((cause) => sum(columns, (column) => column[cause]));
  const top = roundUp(Math.max(1, ...columns.map((column) => column.rule + column.lease)));
  const words = projects.some((project) => project.refusals)
    ? `${count(byRule + byLease, "refusal")} in the last ${getSpan().words}.`
    : "There is no readable project or log to count them in.";
  const grid = [0.5, 1].map((share) => styled(make("span.grid", make("span", top * share)), "bottom", share));
  const hasAny = byRule + byLease > 0;

  byId("refusals").hidden = projects.length === 0;
  byId("chart").setAttribute("aria-label", words);
  fill(byId("chart"), hasAny ? make("div.plot", grid, columns.map((column, i) => drawColumn(column, i, top))) : make("p.quiet", words));
  fill(byId("legend"), hasAny && [make("span.key.by-rule", `${byRule} by a rule`), make("span.key.by-lease", `${byLease} by a lease`)]);
  for (const button of document.querySelectorAll("[data-span]"))
    button.setAttribute("aria-pressed", SPANS[button.dataset.span] === getSpan());
}

// Rules.

const findSwitch = (rule) => rule.scope === "builtin"
  && deck.switches?.find((state) => state.in_force && state.glob === rule.glob);

function drawRule(rule) {
  const state = findSwitch(rule);
  const mark = state && ` (${state.path ? "partly " : ""}${state.mode === "allow" ? "off" : "asks"})`;
  const except = rule.scope !== "builtin" && rule.except.length > 0 && ` except ${rule.except.join(", ")}`;
  return titled(make(state ? "code.off" : "code", fromHome(rule.glob), except, mark), rule.about ?? fromHome(rule.file ?? "Always on"));
}

const drawRules = (rules) => rules.length > 0 && make("dl.rules", Object.entries(KINDS).map(([kind, name]) => {
  const ofKind = rules.filter((rule) => rule.kind === kind);
  const rest = ofKind.length - MOST_RULES;
  return ofKind.length > 0 && [make(`dt.${kind}`, name),
    make("dd", ofKind.slice(0, MOST_RULES).map(drawRule), rest > 0 && make("span.quiet", `and ${rest} more`))];
}));

function drawSharedRules() {
  const rules = deck.rules.filter((rule) => matches(rule.glob, rule.kind, rule.scope));
  const isNarrowed = rules.length < deck.rules.length;
  byId("shared").hidden = rules.length === 0;
  byId("shared").open ||= isNarrowed && rules.length > 0;
  fill(byId("shared-count"), isNarrowed && `${rules.length} of `, count(deck.rules.length, "rule"));
  fill(byId("shared-rules"), Object.entries(SCOPES).map(([scope, name]) => {
    const list = drawRules(rules.filter((rule) => rule.scope === scope));
    return list && [make("h3", name), list];
  }));
}

// Projects.

function drawLease(lease) {
  const meter = styled(make("i"), "width", lease.expires_in_s / Math.max(1, lease.expires_at - lease.acquired_at));
  return titled(make("li.lease", make("code", lease.path), make("span.meter", meter), make("span.left", `${duration(lease.expires_in_s)} left`)),
    `Token ${lease.fencing_token}${lease.ends_with_turn ? ". It ends sooner if the agent's turn does." : ""}`);
}

function drawHolder(leases) {
  const { agent_id: agent, session_id: session, intent } = leases[0];
  const since = leases.reduce((first, lease) => Math.min(first, lease.acquired_at), Infinity);
  const rest = leases.length - MOST_FILES;
  return make("div.holder", make(intent ? "h3" : "h3.quiet", intent || "No intent given"),
    titled(make("p.who", make("b", agent || "unknown"), ` ${shortSession(session)} · held for ${duration(deck.time - since)}`), `Session ${session}`),
    make("ul", leases.slice(0, MOST_FILES).map(drawLease)), rest > 0 && make("p.quiet", `and ${rest} more`));
}

// Which sessions are unfolded is a choice too, as a live page reloads itself.
function drawSession(project, session) {
  const kinds = ["created", "modified", "deleted"].filter((kind) => session[kind] > 0);
  const rest = sum(kinds, (kind) => session[kind]) - session.changes.length;
  const node = make("details.session",
    titled(make("summary", kinds.map((kind) => `${session[kind].toLocaleString("en")} ${kind}`).join(", "),
      make("span.quiet", ` · ${session.client} ${shortSession(session.session)} · ${ago(session.time)}`)), `Session ${session.session}`),
    make("ul", session.changes.map(({ change, path }) => make("li", make("span.quiet", change), make("code", below(project.root, path) ?? fromHome(path))))),
    rest > 0 && make("p.quiet", `and ${rest} more`), make("code.command", `c3 undo --session ${shellWord(session.session)}`));
  const choice = `open-${session.session}`;
  node.open = choices.has(choice);
  node.addEventListener("toggle", () => remember(choice, node.open && "1"));
  return node;
}

function drawSessions(project) {
  const sessions = project.sessions ?? [];
  return sessions.length > 0 && make("div", sessions.slice(0, MOST_SESSIONS).map((session) => drawSession(project, session)),
    sessions.length > MOST_SESSIONS && make("p.quiet", prose("`c3 changes` lists the earlier sessions.")));
}

function drawLastRefusal(project) {
  const last = project.refusals?.last;
  const total = sum(countRefusals([project]), (column) => column.rule + column.lease);
  return last && make("p.quiet", `${count(total, "refusal")} in ${getSpan().words}, the last ${ago(Date.parse(last.time) / 1000)}:`, make("br"),
    last.path ? [`${last.op} `, make("code", below(project.root, last.path) ?? fromHome(last.path))] : last.detail ?? last.tool ?? "a command");
}

function drawProject(project) {
  const cut = project.name.lastIndexOf("/") + 1;
  const head = (state) => make("div.row", titled(make("h2", make("span", project.name.slice(0, cut)), project.name.slice(cut)), project.root),
    make("span.state.quiet", state));
  if (!project.available)
    return make("article.card.project.unavailable", head("Unavailable"), make("p.quiet", prose(project.problem.replaceAll(project.root + "/", ""))));

  const holders = groupBy(project.locks, (lease) => JSON.stringify([lease.session_id, lease.agent_id, lease.intent]));
  const idle = !project.isNarrowed && holders.length === 0 && make("p.quiet", prose(project.note ?? "Nobody holds a file here."));
  const rules = drawRules(project.rules) || (!project.isNarrowed && make("p.quiet", "No rules of its own."));
  return make("article.card.project", head(project.isNarrowed ? "Matches only" : project.leases_enabled ? count(project.locks.length, "lease") : "Leases off"),
    holders.map(drawHolder), idle, drawSessions(project), make("footer", rules, drawLastRefusal(project)));
}

// The whole.

function drawHeadline(shown) {
  const readable = deck.projects.filter((project) => project.available);
  const leases = readable.flatMap((project) => project.locks);
  const agents = new Set(leases.map((lease) => lease.session_id)).size;
  const busy = readable.filter((project) => project.locks.length > 0).length;
  const unread = deck.projects.length - readable.length;
  const off = deck.switches?.filter((state) => state.in_force).length;
  const waiting = deck.requests?.length;
  fill(byId("headline"), deck.projects.length === 0 ? "No projects yet"
    : agents > 0 ? `${count(agents, "agent")} ${agents === 1 ? "holds" : "hold"} ${count(leases.length, "file")} in ${count(busy, "project")}`
    : unread > 0 ? `${count(unread, "project")} cannot be read` : "All quiet: nobody holds a file");
  fill(byId("summary"), [
    shown.length < deck.projects.length ? `${shown.length} of ${count(deck.projects.length, "project")} shown` : count(deck.projects.length, "project"),
    unread > 0 && `${unread} unavailable`,
    off === undefined ? "builtins unknown" : off > 0 ? `${count(off, "builtin")} switched off` : "every builtin on",
    waiting === undefined ? "requests unknown" : `${waiting > 0 ? count(waiting, "request") : "no request"} waiting`,
  ].filter(Boolean).map((part, i) => [i > 0 && " · ", make("span", part)]));
}

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (choices.has("theme") ? choices.get("theme") === "dark" : darkScheme.matches);

function draw() {
  const shown = deck.projects.map(narrow).filter(Boolean);
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  fill(byId("theme"), isDark() ? "Light" : "Dark");
  drawHeadline(shown);
  drawChart(shown);
  fill(byId("projects"), shown.map(drawProject), shown.length === 0
    && make("p.quiet", deck.projects.length > 0 ? "No project matches the filter." : "Projects appear once an agent has worked in them."));
  drawSharedRules();
}

function remember(name, value) {
  if (value) choices.set(name, value);
  else choices.delete(name);
  history.replaceState(null, "", `#${choices}`);
}

function choose(name, value) {
  remember(name, value);
  draw();
}

function reloadWhenIdle() {
  if (document.activeElement !== byId("filter") && getSelection().isCollapsed) location.reload();
}

byId("filter").value = choices.get("q") ?? "";
byId("filter").addEventListener("input", (event) => choose("q", event.target.value));
byId("theme").addEventListener("click", () => choose("theme", isDark() ? "light" : "dark"));
for (const button of document.querySelectorAll("[data-span]"))
  button.addEventListener("click", () => choose("span", button.dataset.span));
darkScheme.addEventListener("change", draw);
if (live) setInterval(reloadWhenIdle, RELOAD_MS);

fill(byId("time"), "as of ", when(deck.time, { dateStyle: "medium", timeStyle: live ? "medium" : "short" }));
drawNotices();
draw();

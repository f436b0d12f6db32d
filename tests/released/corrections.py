"""The answers that differ from a release's on purpose. docs/upgrading.md tells users of each.

A row has a pattern for the steps that it concerns, as "test: command", a pattern in their answers, and what replaces that.
"""
CORRECTIONS = {
    "0fb9207": (
        # Copilot keeps its login in this file, so it can no longer be read.
        ("", r'("~/\.copilot/config\.json", ("tier": 1, )?"kind": )"read_only"', r'\1"deny"'),
        # A run may write only the data in a client's folder, so its plugins need no rule in the plan.
        ("c3 plan", r'\{"path": "/home/dev/\.claude/plugins"[^}]*\}, ', ""),
        # The release's hooks are active but redact nothing, and c3 advises installing them again.
        ("registrations: c3 hook status", r'"problem": null, "fix": null', r'"problem": "", "fix": ""'),
        ("c3 doctor", r'("hooks", "subject": "[^"]*", "status": )"ok", "detail": "", "fix": null', r'\1"warn", "detail": "", "fix": ""'),
    ),
}

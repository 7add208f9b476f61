//! The rule reference, made from the rules' doc comments.

use std::io::{self, Write};

use crate::finding::Rule;

const OPENING: &str = "\
# Rules

<!-- Written by `tl-lint rules --format markdown`. Edit the doc comments in src/rules/. -->

`tl-lint explain RULE` shows the same text. A rule that is `off` comes on with `--extend-select`, and
[`.tl-lint.yaml`](configuration.md) sets severities.
";

pub(crate) fn write(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    writeln!(
        out,
        "{OPENING}\n| Rule | Default | What it does |\n|---|---|---|"
    )?;
    for rule in rules {
        let (id, level) = (rule.id, rule.default_level());
        let (anchor, summary) = (id.replace('/', ""), rule.summary().replace('|', "\\|"));
        writeln!(out, "| [`{id}`](#{anchor}) | {level} | {summary} |")?;
    }
    for rule in rules {
        writeln!(
            out,
            "\n## {}\n\nDefault: {}.\n",
            rule.id,
            rule.default_level()
        )?;
        for line in rule.docs().lines() {
            let deeper = if line.starts_with("## ") { "#" } else { "" };
            writeln!(out, "{deeper}{line}")?;
        }
    }
    Ok(())
}

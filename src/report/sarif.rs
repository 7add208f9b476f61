//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeMap;
use std::io::{self, Write};

use md5::{Digest, Md5};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::plain;
use super::printable::printable;
use crate::finding::{Finding, Location, Outcome, Rule};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    about: Value,
    results: Results<'a>,
}

/// Made one by one as they are written, since each takes kilobytes as a `Value`.
struct Results<'a> {
    findings: &'a [Finding],
    /// The rules that have findings, sorted by id.
    rules: &'a [&'a Rule],
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut seen = super::Namesakes::default();
        serializer.collect_seq(self.findings.iter().map(|finding| {
            let index = self.rules.partition_point(|rule| rule.id < finding.rule.id);
            result(finding, index, seen.earlier(finding))
        }))
    }
}

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let rules = outcome.findings.iter().map(|it| (it.rule.id, it.rule));
    let rules = Vec::from_iter(BTreeMap::from_iter(rules).into_values());
    let notifications = outcome.not_checked.iter().map(|entry| {
        json!({
            "level": "note",
            "descriptor": {"id": entry.id},
            "message": message(&format!("Not checked: {}: {}", entry.what, entry.why)),
        })
    });
    let mut about = json!({
        "tool": {"driver": {
            "name": "tl-lint",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": Value::from_iter(rules.iter().copied().map(descriptor)),
        }},
        "invocations": [{
            "executionSuccessful": true,
            "toolExecutionNotifications": Value::from_iter(notifications),
        }],
        "columnKind": "unicodeCodePoints",
    });
    if outcome.summary.judged.is_some() {
        about["properties"] = json!({"summary": outcome.summary});
    }
    let results = Results {
        findings: &outcome.findings,
        rules: &rules,
    };
    let log = Log {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [Run { about, results }],
    };
    super::json::pretty(out, &log)
}

fn descriptor(rule: &Rule) -> Value {
    let (summary, docs) = (rule.summary(), rule.docs());
    json!({
        "id": rule.id,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": docs, "markdown": docs},
        "defaultConfiguration": {"level": rule.severity, "enabled": rule.on_by_default},
    })
}

fn result(finding: &Finding, rule_index: usize, earlier: usize) -> Value {
    let text = match &finding.help {
        Some(help) => format!("{}; {help}", plain::counted_message(finding)),
        None => plain::counted_message(finding),
    };
    let related = finding.related.iter().enumerate().map(|(id, (location, text))| {
        json!({"id": id, "physicalLocation": place(location), "message": message(text)})
    });
    // No line enters it, so it outlives edits. GitHub ignores it, and hashes the line's text.
    let identity = [
        finding.rule.id,
        &finding.location.stable_path,
        &finding.subject,
    ]
    .join("\0");
    let hash = u128::from_be_bytes(Md5::digest(identity).into());
    json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": message(&text),
        "locations": [{"physicalLocation": place(&finding.location)}],
        "relatedLocations": Value::from_iter(related),
        "occurrenceCount": finding.count.max(1),
        "partialFingerprints": {"tlLint/v1": format!("{hash:032x}:{}", earlier + 1)},
    })
}

/// A SARIF message, escaped: in its plain text, `[a](b)` is a link.
fn message(text: &str) -> Value {
    let mut text = printable(text).into_owned();
    if text.contains("](") {
        text = (text.replace('\\', "\\\\").replace('[', "\\[")).replace(']', "\\]");
    }
    json!({"text": text})
}

fn place(location: &Location) -> Value {
    let mut place = json!({"artifactLocation": {"uri": uri(location.for_hosts())}});
    if let Some(excerpt) = &location.excerpt {
        place["region"] = json!({"startLine": excerpt.line, "startColumn": excerpt.column});
    }
    place
}

fn uri(path: &str) -> String {
    let (mut uri, rest) = match path.as_bytes() {
        [b'/', ..] => ("file://".to_owned(), path),
        [drive, b':', b'/', ..] if cfg!(windows) => {
            (format!("file:///{}:", char::from(*drive)), &path[2..])
        }
        _ => (String::new(), path),
    };
    for byte in rest.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri.push_str(&format!("%{byte:02X}"));
        }
    }
    uri
}

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{Document, Store, Tree, agrees};
use crate::formats::yaml::ErrorKind;
use crate::formats::yaml::interned::Body;

const SAMPLE: &str = "\
---
- {Version: 4.33.0, Wrapped: [Device 0049, Device
    740c, 'Vega 10
    [Radeon]'], 'quoted': \"x y\"}
- name   # comment,\t\u{a9} 2026
- Plain: a b:c
  Empty:
  Nested:
    Deep: [1, -2, 3.5e-05]
    List:
    - 1
    - - x
  Anchored: &id001 [4, 4]

  Again: *id001
- - First: 0
    Same: true
    Inner:
      A: 1
      B: ''
    Tail: null
  - First: 1
    Same: true
    Inner:
      A: 1
      B: ''
    Tail: null
  - &whole
    First: 1
    Same: true
    Tail:
    - 2
  - *whole
- - - [128, 64, 1, 32]
    - [0, 0.0]
  - - [256, -1, 1, 32]
    - [1, 41.5]
  - [[1, 2, 3, 4], [0, 1e5]]
- A line too long to be found by the vector registers alone: [1, 2, 3]
- null
...
";

const SPLINTERS: [&str; 38] = [
    " ",
    "  ",
    "    ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "- ",
    "-",
    ": ",
    ":",
    ",",
    "[",
    "]",
    "{",
    "}",
    "#",
    " #",
    "'",
    "\"",
    "&a ",
    "*a",
    "*whole",
    "? ",
    "!",
    "|",
    ">",
    "---\n",
    "...\n",
    "\\",
    "0",
    "e",
    "\u{e9}",
    "\u{85}",
    "<<: ",
    "%",
    "\u{2028}",
    "4294967296",
];

fn damage(edits: &[(usize, usize, usize)]) -> Vec<u8> {
    let mut text = SAMPLE.as_bytes().to_vec();
    for &(kind, place, choice) in edits {
        let at = place % text.len();
        let lines: Vec<_> = text
            .split_inclusive(|&byte| byte == b'\n')
            .map(<[u8]>::to_vec)
            .collect();
        let (line, other) = (place % lines.len(), choice % lines.len());
        match kind {
            0 | 1 => drop(text.splice(at..at + kind, SPLINTERS[choice % SPLINTERS.len()].bytes())),
            2 => drop(text.remove(at)),
            3 => {
                text = [&lines[..line], &lines[other..=other], &lines[line..]]
                    .concat()
                    .concat()
            }
            _ => text = [&lines[..line], &lines[line + 1..]].concat().concat(),
        }
    }
    text
}

#[test]
fn the_sample_is_within_the_subset_with_either_line_end() {
    let mut store = Store::default();
    for text in [
        SAMPLE.to_owned(),
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace("\n...\n", ""),
    ] {
        assert!(agrees(text.as_bytes(), &mut store));
    }
}

#[test]
fn the_reader_agrees_or_declines_on_damaged_text() {
    // One store for all cases, so that lines learnt from one text meet every other.
    let state = std::cell::RefCell::new((Store::default(), 0));
    let config = Config {
        cases: 6000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let edits = prop::collection::vec((0..5_usize, 0..10_000_usize, 0..10_000_usize), 1..4);
    let result = TestRunner::new(config).run(&edits, |edits| {
        let (store, accepted) = &mut *state.borrow_mut();
        *accepted += usize::from(agrees(&damage(&edits), store));
        Ok(())
    });
    result.unwrap();
    assert!(
        state.borrow().1 > 1000,
        "too few cases reached the comparison"
    );
}

#[test]
fn rows_in_any_layout_leave_nothing_in_the_store() {
    let mut store = Store::default();
    let rows: String = (0..1000)
        .map(|number| format!("  - [[{number}, 1], [0, {number}.5]]\n"))
        .collect();
    let document = Document::parse(format!("-\n{rows}").as_bytes(), &mut store).unwrap();
    let Body::List(list) = &document.sections[0].body else {
        panic!("{document:?}")
    };
    let last = list.rows.at(999);
    assert_eq!(
        (last.numbers.to_string(), last.score),
        ("[999, 1]".to_owned(), 999.5)
    );
    assert_eq!(store.bytes(), 0);
}

#[test]
fn limits_are_refused_by_name() {
    let levels = (1..30).map(|level| format!("- &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let bomb: String = std::iter::once("- &a0 [x]\n".to_owned())
        .chain(levels)
        .collect();
    for (text, word) in [
        (bomb, "aliases"),
        ("[".repeat(100_000), "nesting"),
        ("- ".repeat(100_000), "nesting"),
    ] {
        for error in [
            Tree::parse(text.as_bytes()).unwrap_err(),
            Document::parse(text.as_bytes(), &mut Store::default()).unwrap_err(),
        ] {
            assert_eq!(error.kind, ErrorKind::Limit);
            assert!(error.message.contains(word), "{error}");
        }
    }
}

#[test]
#[ignore = "needs a folder of real YAML in TL_LINT_CORPUS"]
fn the_reader_agrees_on_every_real_file() {
    let corpus = PathBuf::from(std::env::var_os("TL_LINT_CORPUS").expect("set TL_LINT_CORPUS"));
    let (mut store, mut read, mut declined) = (Store::default(), 0, 0);
    for entry in ignore::WalkBuilder::new(corpus)
        .standard_filters(false)
        .build()
    {
        let path = entry.unwrap().into_path();
        if path.is_file()
            && path
                .extension()
                .is_some_and(|extension| extension == "yaml")
        {
            if agrees(&std::fs::read(&path).unwrap(), &mut store) {
                read += 1;
            } else {
                println!("declined {}", path.display());
                declined += 1;
            }
        }
    }
    println!("{read} files agree, {declined} are left to the general parser");
    assert!(read > 0);
}

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Literal, Type, with_package};

fn evaluate_in(files: &[(&str, &str)], module: &str, expression: &str) -> Literal {
    let read = |path: &str| {
        files
            .iter()
            .find(|file| file.0 == path)
            .map(|file| file.1.to_owned())
    };
    with_package(&["pkg"], &read, |package| {
        package.evaluate(module, expression)
    })
}

fn x(source: &str) -> Literal {
    evaluate_in(&[("m.py", source)], "m", "x")
}

fn has_unknown(list: &Literal) -> bool {
    list.items()
        .is_none_or(|items| items.iter().any(|item| matches!(item, Literal::Unknown(_))))
}

#[test]
fn evaluates_as_python_does() {
    for (source, expected) in [
        ("x = 128 * 1024 - 2 ** 3", "131064"),
        (
            "x = [-7 // 2, -7 % 2, 7 % -2, 1 << 4, 3 / 2]",
            "[-4, 1, -1, 16, 1.5]",
        ),
        (
            "x = list(range(2, 9, 3)) + [*range(3, 0, -2), *range(2, 2)]",
            "[2, 5, 8, 3, 1]",
        ),
        (
            "x = [i / 100 for i in range(1, 4) if i != 2]",
            "[0.01, 0.03]",
        ),
        (
            "y = [1]\nx = y\ny += [2]\ny.extend((3, 4))\ny.remove(3)",
            "[1, 2, 4]",
        ),
        (
            "x = OrderedDict()\nx['a'] = (\n 1\n)\n# x['b'] = 2\nx.update(c=3)",
            "{'a': 1, 'c': 3}",
        ),
        (
            "x = {'a': 1, 'b': 2, 'c': 3}\ndel x['a']\nx.pop('c')",
            "{'b': 2}",
        ),
        (
            "x = {k: v[0] for d in [{'a': [1]}] for k, v in d.items()}",
            "{'a': 1}",
        ),
        ("import math\nx = int(math.log(16, 2))", "4"),
        (
            "def f(a, b=2):\n  if a > b:\n    return a\n  return b\nx = [f(1), f(5), f(1, b=3)]",
            "[2, 5, 3]",
        ),
        ("class C:\n  rows = [1]\nx = C.rows", "[1]"),
        (
            "x = []\nfor i in range(9):\n  if i == 1:\n    continue\n  if i == 3:\n    break\n  x.append(i)",
            "[0, 2]",
        ),
        ("x = [2]\nx.insert(0, 1)", "[1, 2]"),
        ("x = 1\nif __name__ == '__main__':\n  x = 2", "1"),
    ] {
        let expected = x(&format!("x = {expected}"));
        assert!(!matches!(expected, Literal::Unknown(_)));
        assert_eq!(x(source), expected, "{source}");
    }
}

#[test]
fn an_unknown_value_keeps_its_type_where_that_is_certain() {
    let text = Literal::Unknown(Some(Type::Str));
    assert_eq!(x("x = 'a' if os.name == 'nt' else 'b'"), text);
    assert_eq!(x("if os.name == 'nt':\n  x = 'a'\nelse:\n  x = 'b'"), text);
    assert_eq!(x("x = os.path.join(a, b)"), text);
    assert_eq!(x("x = 'a' if probe() else None"), Literal::Unknown(None));
}

#[test]
fn a_container_that_may_have_lost_items_says_so() {
    for source in [
        "x = [1] + probe()",
        "x = [1]\nfor i in probe():\n  x.append(2)",
        "x = []\ni = 0\nwhile i < 3:\n  x.append(i)\n  i += 1",
        "x = [1]\nregister(x)",
        "x = [1]\nregister(into=x)",
        "x = [1, 2]\nx.pop()",
        "x = [i for i in range(3) if probe(i)]",
    ] {
        assert!(has_unknown(&x(source)), "{source}");
    }
    for source in [
        "x = {'a': 1, **probe()}",
        "x = {}\nx.update(probe())",
        "x = {}\nx[probe()] = 1",
        "x = {}\ni = 0\nwhile i < 3:\n  x[i] = 1\n  i += 1",
    ] {
        assert!(
            matches!(
                x(source),
                Literal::Dict {
                    complete: false,
                    ..
                }
            ),
            "{source}"
        );
    }
}

#[test]
fn what_may_run_is_in_a_table_and_nothing_is_taken_for_certain() {
    let after_return =
        "x = {}\ndef fill():\n  if probe():\n    return 1\n  x['a'] = 2\n  return 3\n";
    assert_eq!(x(&format!("{after_return}fill()")), x("x = {'a': 2}"));
    assert_eq!(
        x(&format!("{after_return}x = fill()")),
        Literal::Unknown(None)
    );

    let updated = x("x = {'a': 1}\nif probe():\n  x.update(a=2)");
    assert_eq!(updated.get("a"), Some(&Literal::Unknown(Some(Type::Int))));
    let filtered = x("x = {k: 1 for k in ['a', 'b'] if k == 'b' or probe()}");
    assert_eq!(filtered.get("b"), Some(&Literal::Int(1)));
    assert_eq!(
        x("def f(a=1):\n  return a\nx = f(**probe())"),
        Literal::Unknown(None)
    );
}

#[test]
fn independent_loops_are_not_expanded() {
    let source = "x = []\nfor m in [[4, 8]]:\n for a in range(1, 3):\n  for b in range(3):\n   x.append([m[0], m[1], a, 2**b])";
    let columns = vec![vec![4], vec![8], vec![1, 2], vec![1, 2, 4]];
    assert_eq!(x(source).items().unwrap(), [Literal::Product(columns)]);
    let dependent = "x = []\nfor a in range(1, 3):\n for b in range(a):\n  x.append([a, b])";
    let rows = [vec![vec![1], vec![0]], vec![vec![2], vec![0, 1]]];
    assert_eq!(x(dependent).items().unwrap(), rows.map(Literal::Product));
}

#[test]
fn skipping_idle_rounds_changes_nothing() {
    let divisors =
        "x = []\nn = 12\nfor a in range(1, 10):\n b = n // a\n if a * b == n:\n  x.append(a)\n";
    for (source, expected) in [
        (format!("{divisors}x += [a, b]"), "[1, 2, 3, 4, 6, 9, 1]"),
        (format!("{divisors}  n = 7"), "[1, 7]"),
        (
            "x = []\nn = 0\nfor a in range(9):\n n = n + a\n if n == 6:\n  x.append(a)".to_owned(),
            "[3]",
        ),
    ] {
        assert_eq!(x(&source), x(&format!("x = {expected}")), "{source}");
    }
}

#[test]
fn imports_are_followed_within_the_package() {
    let files = [
        ("__init__.py", "V = 1"),
        ("a/__init__.py", "from .c import *"),
        (
            "a/b.py",
            "from .. import V\nfrom pkg.a import W as Z\nfrom .d import loop\nx = [V, Z, loop]",
        ),
        ("a/c.py", "W = 2"),
        ("a/d.py", "from .b import loop"),
    ];
    let expected = [Literal::Int(1), Literal::Int(2), Literal::Unknown(None)];
    assert_eq!(evaluate_in(&files, "a.b", "x").items().unwrap(), expected);
}

#[test]
fn runaway_code_ends_and_spares_what_follows() {
    for source in [
        "y = []\nfor a in range(9999):\n for b in range(9999):\n  y.append(a * b)",
        "y = list(range(10 ** 18))",
        "def f():\n  return [f(), f()]\ny = f()",
        "y = 'ab'\nfor i in range(99):\n  y = y + y",
        "y = []\nfor i in range(99):\n  y = [y, y]",
    ] {
        let cut_short = x(&format!("{source}\nx = y"));
        assert!(format!("{cut_short:?}").contains("Unknown"), "{source}");
        assert_eq!(
            x(&format!("{source}\nx = len(range(3))")),
            Literal::Int(3),
            "{source}"
        );
    }
}

#[test]
fn damaged_files_are_named() {
    for (source, why) in [
        ("x = 1\ny = (".to_owned(), "line 2"),
        (format!("x = 1{}", "+1".repeat(50_000)), "it nests"),
        (format!("x = {}", "(".repeat(1 << 20)), "it nests"),
        (format!("x = {}", "(]".repeat(1 << 20)), "it nests"),
        (format!("x = {}", "-".repeat(1 << 20)), "it nests"),
        (
            format!("x = {}", "lambda a, b:".repeat(1 << 16)),
            "it nests",
        ),
        (format!("x = f'{}", "{a:".repeat(1 << 18)), "it nests"),
    ] {
        let read = |path: &str| (path == "m.py").then(|| source.clone());
        with_package(&[], &read, |package| {
            assert_eq!(package.evaluate("m", "x"), Literal::Unknown(None));
            let file = &package.damaged_files()[0];
            assert!(
                file.path == "m.py" && file.why.contains(why),
                "{}",
                file.why
            );
            assert!(package.is_damaged("m") && !package.is_damaged("absent"));
        });
    }
}

#[test]
fn a_long_table_is_not_a_deep_one() {
    let table = x(&format!("x = [{}]", "(-1, 2 + 3), # why\n".repeat(5000)));
    assert_eq!(table.items().map(<[_]>::len), Some(5000));
}

const LINES: &[&str] = &[
    "x = [1, 2]",
    "x = {'a': x}",
    "x = x + x",
    "x.append(x)",
    "x[x] = x",
    "x = x[-9]",
    "x = f(x, *x, **x)",
    "def f(a=x): return f(a)",
    "for x in x: x += x",
    "for i in range(9): x.append([i, 1 // i])",
    "x = sorted(x)",
    "x = 9223372036854775807",
    "x = -x - 1",
    "x = range(x, 0, x)",
    "x = x ** x",
    "x = x % -1",
    "x = [x] * x",
    "x.remove(x)",
    "x.pop('a')",
    "x = {k: k for k in x}",
    "x = x in x",
    "a, *x = x",
    "from .m import *",
    "x = (",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]
    #[test]
    fn no_program_panics(lines in prop::collection::vec(prop::sample::select(LINES), 0..10)) {
        x(&lines.join("\n"));
    }
}

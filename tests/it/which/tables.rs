//! Each kind of table.

use serde_json::{Value, json};

use super::{FIRST, SHARD, answer, demanding, lite, solutions, table, with_tree};
use crate::support::damage::assert_survives_damage;
use crate::support::device::msgpack;
use crate::support::library::Library;

fn k_at_least(least: i64) -> Value {
    json!({"type": "SizeGreaterThan", "index": 3, "value": least - 1})
}

fn in_order(nodes: [Value; 2]) -> Value {
    let rows = nodes.map(|node| json!({"predicate": {"type": "TruePred"}, "library": node}));
    json!({"type": "Problem", "rows": rows})
}

fn single(index: i64) -> Value {
    json!({"type": "Single", "index": index})
}

#[track_caller]
fn assert_candidates(library: &Library, candidates: &[i64], words: &str) {
    let answer = answer(library, FIRST);
    assert_eq!(
        (&answer["certain"], &answer["candidates"]),
        (&json!(false), &json!(candidates))
    );
    assert!(
        answer["reason"].as_str().unwrap().contains(words),
        "{answer}"
    );
}

#[test]
fn equality_takes_only_its_own_sizes_and_only_if_the_solution_passes() {
    let exact = table("Equality", &[([8, 8, 1, 8], 0), ([8, 8, 1, 64], 0)]);
    let library = demanding(
        with_tree(in_order([exact, single(1)])),
        &[0],
        &k_at_least(9),
    );
    let sizes = [[8, 8, 1, 64], [8, 8, 2, 64], [9, 9, 1, 99], [8, 8, 1, 8]];
    assert_eq!(solutions(&library, &sizes), [0, 1, 1, 1]);
}

#[test]
fn euclidean_takes_the_nearest_row_that_passes_and_then_the_fastest() {
    let mut near = table("Euclidean", &[([10, 10, 1, 10], 0), ([10, 20, 1, 10], 1)]);
    let sizes = [[10, 14, 1, 10], [10, 15, 1, 10], [10, 16, 1, 10]];
    assert_eq!(solutions(&with_tree(near.clone()), &sizes), [0, 1, 1]);
    near["table"][0]["speed"] = json!(2.5);
    assert_eq!(solutions(&with_tree(near.clone()), &sizes), [0, 0, 1]);
    assert_eq!(
        solutions(&demanding(with_tree(near), &[0], &k_at_least(11)), &sizes),
        [1; 3]
    );
}

#[test]
fn each_distance_has_its_own_nearest_row() {
    let rows = [([100, 100, 1, 150], 0), ([130, 130, 1, 100], 1)];
    for (distance, solution) in [("Euclidean", 1), ("Manhattan", 0), ("Ratio", 0)] {
        let library = with_tree(table(distance, &rows));
        assert_eq!(
            solutions(&library, &[[100, 100, 1, 100]]),
            [solution],
            "{distance}"
        );
    }
    assert_candidates(&with_tree(table("Random", &rows)), &[0, 1], "Random");
}

const GRID: [([i64; 4], i64); 4] = [
    ([64, 64, 1, 100], 0),
    ([64, 64, 1, 200], 1),
    ([64, 512, 1, 100], 1),
    ([512, 64, 1, 100], 0),
];

#[test]
fn a_grid_rounds_m_and_n_up_takes_the_nearest_k_and_multiplies_the_batch_in() {
    for distance in ["GridBased", "MeshBased"] {
        let (sizes, expected): (Vec<_>, Vec<_>) = [
            ([1, 1, 1, 149], 0),
            ([1, 1, 1, 150], 1),
            ([64, 65, 1, 1], 1),
            ([65, 65, 1, 200], 0),
            ([9999, 9999, 1, 9999], 0),
            ([8, 16, 4, 1], 0),
            ([8, 16, 5, 1], 1),
            ([17, 16, 5, 200], 0),
        ]
        .into_iter()
        .unzip();
        assert_eq!(
            solutions(&with_tree(table(distance, &GRID)), &sizes),
            expected
        );
    }
    let batched = table("GridBased", &[([64, 64, 1, 8], 0), ([64, 64, 16, 8], 1)]);
    assert_eq!(
        solutions(&with_tree(batched), &[[8, 8, 1, 8], [8, 8, 2, 8]]),
        [0, 1]
    );
}

#[test]
fn a_grid_goes_on_to_later_cells_and_then_backwards() {
    let rows = [
        ([8, 8, 1, 8], 1),
        ([64, 64, 1, 8], 0),
        ([64, 128, 1, 8], 1),
        ([512, 8, 1, 8], 0),
    ];
    let library = demanding(
        with_tree(table("GridBased", &rows[..])),
        &[0],
        &k_at_least(99),
    );
    let row =
        |m: i64| answer(&library, &format!("--transA T -m {m} -n 9 -k 8"))["row"]["n"].clone();
    assert_eq!([row(64), row(512)], [128, 128]);
    let backwards = demanding(
        with_tree(table("GridBased", &rows[..2])),
        &[0],
        &k_at_least(99),
    );
    assert_eq!(answer(&backwards, FIRST)["row"]["m"], 8);
}

#[test]
fn a_kd_tree_takes_the_nearest_point_that_covers_the_size() {
    let mut grid = table("GridBased", &[([64, 512, 1, 8], 0), ([80, 80, 1, 8], 1)]);
    let sizes = [[60, 60, 1, 8], [60, 90, 1, 8], [30, 30, 2, 8]];
    assert_eq!(solutions(&with_tree(grid.clone()), &sizes), [0, 0, 0]);
    grid["useKdTree"] = json!(true);
    assert_eq!(solutions(&with_tree(grid), &sizes), [1, 0, 0]);
}

#[test]
fn a_catalog_of_2024_is_searched_in_both_ways_that_its_releases_had() {
    let library = with_tree(table(
        "GridBased",
        &[([64, 64, 1, 32], 0), ([64, 64, 1, 97], 1)],
    ));
    let old = library.edited(SHARD, |shard| {
        for solution in shard["solutions"].as_array_mut().unwrap() {
            solution.as_object_mut().unwrap().remove("taskPredicate");
        }
    });
    assert_eq!(solutions(&old, &[[64, 64, 1, 33]]), [0]);
    assert_candidates(&old, &[0, 1], "two ways");
}

#[test]
fn packed_rows_are_read_like_others() {
    const STAND_IN: &str = "the rows";
    let mut grid = table("GridBased", &[]);
    grid.as_object_mut().unwrap().remove("table");
    (grid["table_bin"], grid["table_count"]) = (json!(STAND_IN), json!(GRID.len()));
    let numbers = GRID
        .iter()
        .flat_map(|(key, index)| key.iter().chain([index]));
    let mut packed = vec![0xc4, 80];
    packed.extend(numbers.flat_map(|&number| (number as i32).to_le_bytes()));

    // JSON has no bytes, so they take the place of a string.
    let mut library = with_tree(grid);
    let (mut shard, text) = (library.take(SHARD), msgpack(&json!(STAND_IN)));
    let at = shard.windows(text.len()).position(|it| it == text).unwrap();
    shard.splice(at..at + text.len(), packed);
    assert_eq!(
        solutions(&library.with(SHARD, shard), &[[1, 1, 1, 1], [1, 65, 1, 1]]),
        [0, 1]
    );
}

#[test]
fn a_range_includes_its_ends_and_minus_one_is_no_end() {
    let mut range = table("Range", &[]);
    range["table"] = json!([{"key": [16, 32, -1, -1, 1, 1, 8, -1], "index": 0}]);
    let library = with_tree(in_order([range, single(1)]));
    let sizes = [
        [16, 1, 1, 8],
        [32, 999, 1, 999],
        [33, 1, 1, 8],
        [16, 1, 2, 8],
        [16, 1, 1, 7],
    ];
    assert_eq!(solutions(&library, &sizes), [0, 0, 1, 1, 1]);
}

#[test]
fn a_decision_tree_takes_the_first_tree_that_says_yes_or_else_its_null_value() {
    let steps = json!([
        {"featureIdx": 0, "threshold": 100.0, "nextIdxLTE": -1, "nextIdxGT": 1},
        {"featureIdx": 1, "threshold": 0.9, "nextIdxLTE": 0, "nextIdxGT": -2},
    ]);
    let library = with_tree(json!({
        "type": "DecisionTree",
        "features": [{"type": "BoundSize", "index": 0}, {"type": "Tile0Granularity", "value": 0.015625}],
        "trees": [{"tree": steps, "value": single(0)}],
        "nullValue": single(1),
    }));
    // The last size goes in a circle.
    let sizes = [[128, 1, 1, 101], [128, 1, 1, 100], [65, 1, 1, 101]];
    assert_eq!(solutions(&library, &sizes), [0, 1, 1]);
}

#[test]
fn a_prediction_has_candidates_unless_only_one_passes() {
    let library = with_tree(json!({"type": "Prediction", "table": [0, 1]}));
    assert_candidates(&library, &[0, 1], "origami");
    let shown = library
        .project()
        .run(&["which", "library", "--problem", FIRST]);
    insta::assert_snapshot!(shown.stdout);
    let one = answer(&demanding(library, &[0], &k_at_least(65)), FIRST);
    assert_eq!(
        (&one["solution"], &one["certain"]),
        (&json!(1), &json!(true))
    );
}

#[test]
fn rows_with_one_key_and_speed_may_come_in_any_order() {
    let mut twins = table("Euclidean", &[([8, 8, 1, 8], 0), ([8, 8, 1, 8], 1)]);
    assert_candidates(&with_tree(twins.clone()), &[1, 0], "order open");
    twins["table"][0]["speed"] = json!(1.0);
    assert_eq!(solutions(&with_tree(twins), &[[64, 64, 1, 64]]), [0]);
}

#[test]
fn hipblaslts_last_resort_is_certain_only_of_a_single_solution() {
    let library = with_tree(table("Equality", &[([1, 1, 1, 1], 0), ([2, 2, 1, 2], 1)]));
    assert_candidates(&library, &[0, 1], "first in memory");
    let one = answer(&demanding(library, &[0], &k_at_least(65)), FIRST);
    assert_eq!(
        (&one["solution"], &one["certain"]),
        (&json!(1), &json!(true))
    );
    assert_eq!(one["outcome"], "fallback");
}

#[test]
fn what_is_newer_than_tl_lint_is_never_certain() {
    let node = with_tree(in_order([json!({"type": "Oracle"}), single(1)]));
    assert_candidates(&node, &[1], "`Oracle`");
    let predicate = demanding(lite(), &[0], &json!({"type": "MoonPhase", "value": 1}));
    assert_candidates(&predicate, &[0, 1], "`MoonPhase`");
}

#[test]
fn no_damage_to_a_table_makes_the_search_panic() {
    let rows = [([64, 64, 1, 64], 0), ([128, 64, 1, 64], 1)];
    for distance in ["Equality", "GridBased", "Euclidean", "Ratio"] {
        let whole = with_tree(table(distance, &rows)).take(SHARD);
        let search = tl_lint::__internal::fuzz::selection;
        assert_survives_damage(search, &whole, 0..whole.len(), 500);
    }
}

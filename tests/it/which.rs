//! `tl-lint which`, and the gate on a workload.

mod answers;
mod gate;
mod lines;
mod predicates;
mod tables;

use serde_json::{Value, json};

use crate::support::library::Library;
use crate::support::{Project, Ran};

const MASTER: &str = "TensileLibrary_lazy_gfx942.dat";
const SHARD: &str = "TensileLibrary_Type_HH_gfx942.dat";
const CODE: &str = "TensileLibrary_Type_HH_gfx942.co";

/// The size of the row of solution 0, and that of solution 1.
const FIRST: &str = "hipblaslt-bench --transA T -m 64 -n 64 -k 64";
const SECOND: &str = "hipblaslt-bench --transA T -m 128 -n 64 -k 64";
const SGEMM: &str = "rocblas-bench -f gemm -r s --transposeA T -m 128 -n 64 -k 64";

fn lite() -> Library {
    Library::lite(&["gfx942"])
}

/// The library with another tree in its shard.
fn with_tree(tree: Value) -> Library {
    lite().edited(SHARD, |shard| shard["library"] = tree)
}

/// A table whose keys are M, N, batch and K.
fn table(distance: &str, rows: &[([i64; 4], i64)]) -> Value {
    let properties = ["FreeSizeA", "FreeSizeB", "BatchSize", "BoundSize"];
    let rows = rows
        .iter()
        .map(|(key, index)| json!({"key": key, "index": index}));
    json!({
        "type": "Matching",
        "properties": properties.map(|name| json!({"type": name, "index": 0})),
        "distance": distance,
        "table": Vec::from_iter(rows),
    })
}

/// Adds a predicate to each of `solutions`.
fn demanding(library: Library, solutions: &[usize], predicate: &Value) -> Library {
    library.edited(SHARD, |shard| {
        for &solution in solutions {
            let parts = &mut shard["solutions"][solution]["problemPredicate"]["value"];
            parts.as_array_mut().unwrap().push(predicate.clone());
        }
    })
}

fn which(project: &Project, arguments: &[&str]) -> Ran {
    project.run(&[&["which", "library", "--format", "json"], arguments].concat())
}

/// The one answer for a line.
#[track_caller]
fn answer(library: &Library, line: &str) -> Value {
    let ran = which(&library.project(), &["--problem", line]);
    assert_eq!(
        ran.json["problems"].as_array().map(Vec::len),
        Some(1),
        "{ran:?}"
    );
    let answer = ran.json["problems"][0].clone();
    assert_eq!(
        ran.status,
        i32::from(answer["outcome"] == "none"),
        "{ran:?}"
    );
    answer
}

/// The solution for each of M, N, batch and K, all of which must be certain.
#[track_caller]
fn solutions(library: &Library, sizes: &[[i64; 4]]) -> Vec<i64> {
    let project = library.project();
    let line = |[m, n, batch, k]: &[i64; 4]| {
        format!("hipblaslt-bench --transA T -m {m} -n {n} -k {k} --batch_count {batch}\n")
    };
    project.write("log", String::from_iter(sizes.iter().map(line)));
    let ran = which(&project, &["--problems", "log"]);
    let solution = |answer: &Value| {
        assert_eq!(answer["certain"], true, "{answer}");
        answer["solution"].as_i64().unwrap_or(-1)
    };
    Vec::from_iter(
        ran.json["problems"]
            .as_array()
            .unwrap()
            .iter()
            .map(solution),
    )
}

/// The library, with its one row for the cards that pass `predicate`.
fn for_cards(predicate: Value) -> Library {
    lite().edited(MASTER, |master| {
        let gpu = &mut master["library"]["rows"][0]["predicate"]["value"];
        *gpu = json!({"type": "And", "value": [gpu.clone(), predicate]});
    })
}

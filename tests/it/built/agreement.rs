//! Masters, shards and kernels that each load, and disagree with each other.

use serde_json::{Value, json};

use crate::support::Ran;
use crate::support::library::{FALLBACK, Library};

const MASTER: &str = "TensileLibrary_lazy_gfx942.dat";
const SHARD: &str = "TensileLibrary_Type_HH_gfx942.dat";
const OPERATION: &str = "Contraction_l_Alik_Bljk_Cijk_Dijk";
const OTHER_OPERATION: &str = "Contraction_l_Ailk_Bljk_Cijk_Dijk";

fn lite() -> Library {
    Library::lite(&["gfx942"])
}

/// The map from operations to rows, under the master's first hardware row.
fn operations(master: &mut Value) -> &mut Value {
    &mut master["library"]["rows"][0]["library"]["map"]
}

fn row(master: &mut Value) -> &mut Value {
    &mut operations(master)[OPERATION]["rows"][0]
}

fn each_solution(edit: impl Fn(&mut Value)) -> impl FnOnce(&mut Value) {
    move |shard| {
        shard["solutions"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(edit)
    }
}

fn only(name: &str, value: Value) -> Value {
    json!({"type": "And", "value": [{"type": name, "value": value}]})
}

/// Lints a library whose row and whose two solutions ask for these values of a setting.
fn with_setting(name: &str, asked: Value, taken: [Value; 2]) -> Ran {
    let library = lite().edited(MASTER, |master| {
        row(master)["predicate"] = only(name, asked)
    });
    let edit = |shard: &mut Value| {
        for (position, value) in taken.into_iter().enumerate() {
            shard["solutions"][position]["problemPredicate"] = only(name, value);
        }
    };
    library.edited(SHARD, edit).lint(&[])
}

#[test]
fn a_row_leads_to_a_shard_of_its_operation() {
    let edit = |master: &mut Value| {
        let rows = operations(master)[OPERATION].take();
        *operations(master) = json!({OTHER_OPERATION: rows});
    };
    lite().edited(MASTER, edit).lint(&[]).shows(
        "library/wrong-problem-type",
        &[MASTER, SHARD, "the layout NN", "TN"],
    );
}

#[test]
fn a_row_leads_to_a_shard_of_its_types() {
    let edit = each_solution(|solution| solution["problemType"]["dType"] = "Float".into());
    lite()
        .edited(SHARD, edit)
        .lint(&[])
        .fires("library/wrong-problem-type", &["f16/f16/f16/f32"]);
    let edit = |master: &mut Value| {
        row(master)["predicate"] = only("TypesEqual", json!(vec!["Double"; 4]))
    };
    let ran = Library::monolithic(&["gfx942"])
        .edited("TensileLibrary.dat", edit)
        .lint(&[]);
    ran.fires("library/wrong-problem-type", &["f64/f64", "f32/f32"]);
}

#[test]
fn a_row_leads_to_some_solution_with_its_settings() {
    let [on, off] = [true, false].map(Value::from);
    with_setting("UseGradient", on.clone(), [off.clone(), off.clone()]).fires(
        "library/wrong-problem-type",
        &["`UseGradient` true", "have false"],
    );
    with_setting("UseGradient", on.clone(), [off.clone(), on.clone()])
        .quiet("library/wrong-problem-type")
        .clean();
    with_setting("SupportDeviceUserArguments", off, [on.clone(), on]).clean();
}

#[test]
fn a_shard_is_reached_through_the_master_and_not_only_the_mapping() {
    let second = "TensileLibrary_Type_HH_CU80_gfx942";
    let mut library = lite();
    let [catalog, code] = ["dat", "co"].map(|it| library.0[&SHARD.replace("dat", it)].clone());
    library
        .put(&format!("{second}.dat"), catalog)
        .put(&format!("{second}.co"), code);
    let renumber = |shard: &mut Value| {
        for position in 0..2 {
            shard["solutions"][position]["index"] = (position + 2).into();
            table(shard)[position]["index"] = (position + 2).into();
        }
    };
    let library = library
        .edited(&format!("{second}.dat"), renumber)
        .edited("TensileLiteLibrary_lazy_Mapping.dat", |mapping| {
            mapping["2"] = second.into()
        });
    library
        .lint(&[])
        .shows("library/unreached-shard", &[MASTER, second, "2 solutions"]);
    let add_row = |master: &mut Value| {
        let mut added = row(master).clone();
        added["library"]["value"] = second.into();
        let rows = operations(master)[OPERATION]["rows"].as_array_mut();
        rows.unwrap().push(added);
    };
    library
        .edited(MASTER, add_row)
        .lint(&[])
        .quiet("library/unreached-shard")
        .clean();
}

fn table(shard: &mut Value) -> &mut Value {
    &mut shard["library"]["table"]
}

fn clear_table(shard: &mut Value) {
    *table(shard) = json!([]);
}

#[test]
fn empty_tables_pass_only_before_a_fallback() {
    lite()
        .edited(SHARD, clear_table)
        .lint(&[])
        .shows("library/dead-shard", &[SHARD, "tables are empty"]);
    let classic =
        Library::classic(&["gfx942"]).edited("TensileLibrary_Type_SS_gfx942.dat", clear_table);
    classic.lint(&[]).quiet("library/dead-shard").clean();
    classic
        .edited(&format!("{FALLBACK}.dat"), clear_table)
        .lint(&[])
        .fires("library/dead-shard", &[FALLBACK]);
}

#[test]
fn a_shard_has_a_solution_for_its_gpu() {
    let move_away =
        |solution: &mut Value| solution["hardwarePredicate"]["value"]["value"] = "gfx950".into();
    lite()
        .edited(SHARD, each_solution(move_away))
        .lint(&[])
        .fires("library/dead-shard", &["on gfx942", "ask for gfx950"]);
    let one_moved = lite().edited(SHARD, |shard| move_away(&mut shard["solutions"][0]));
    one_moved.lint(&[]).quiet("library/dead-shard");
    // The solution that is left for this GPU is in no table.
    one_moved
        .edited(SHARD, |shard| {
            table(shard).as_array_mut().unwrap().truncate(1)
        })
        .lint(&[])
        .fires("library/dead-shard", &["ask for gfx950"]);
}

#[test]
fn a_shard_has_a_solution_for_the_compute_units_of_its_row() {
    let asking = |units: u32| {
        let parts =
            json!([{"type": "Processor", "value": "gfx942"}, {"type": "CUCount", "value": units}]);
        json!({"type": "AMDGPU", "value": {"type": "And", "value": parts}})
    };
    let with_units = |units| {
        lite()
            .edited(MASTER, |master| {
                master["library"]["rows"][0]["predicate"] = asking(80)
            })
            .edited(
                SHARD,
                each_solution(|it| it["hardwarePredicate"] = asking(units)),
            )
            .lint(&[])
    };
    with_units(304).fires("library/dead-shard", &["304 compute units"]);
    with_units(80).clean();
}

#[test]
fn a_solutions_tile_is_its_kernels() {
    let with_tile = |[m, n, k]: [u32; 3], custom_kernel: &str| {
        let edit = |shard: &mut Value| {
            let mapping = &mut shard["solutions"][0]["sizeMapping"];
            (mapping["macroTile"], mapping["depthU"]) = (json!([m, n, 1]), k.into());
            if !custom_kernel.is_empty() {
                mapping["CustomKernelName"] = custom_kernel.into();
            }
        };
        lite().edited(SHARD, edit).lint(&[])
    };
    with_tile([64, 128, 32], "").shows(
        "library/wrong-tile",
        &["solution 0", "64x128x32", "64x64x32"],
    );
    let deeper = with_tile([64, 64, 64], "");
    assert_eq!(
        deeper.fires("library/wrong-tile", &[])["severity"],
        "warning"
    );
    with_tile([64, 64, 32], "").quiet("library/wrong-tile");
    with_tile([64, 128, 32], "by_hand").quiet("library/wrong-tile");
}

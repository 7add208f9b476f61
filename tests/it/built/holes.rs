//! A layout, or a type of bias, that only one layout of a built library lacks.

use serde_json::json;

use crate::support::Ran;
use crate::support::library::Library;

/// Lints a library with a solution for each of the first layouts, with these types of bias.
fn lint(biases: &[&[&str]]) -> Ran {
    let layouts = ["Ailk_Bljk", "Ailk_Bjlk", "Alik_Bljk", "Alik_Bjlk"];
    let library = Library::lite(&["gfx942"]).edited("TensileLibrary_Type_HH_gfx942.dat", |shard| {
        let first = shard["solutions"][0].clone();
        let each = layouts
            .iter()
            .zip(biases)
            .zip(0..)
            .map(|((layout, bias), index)| {
                let mut solution = first.clone();
                solution["index"] = json!(index);
                let problem = &mut solution["problemType"];
                problem["operationIdentifier"] = json!(format!("Contraction_l_{layout}_Cijk_Dijk"));
                problem["useBias"] = json!(1);
                problem["biasDataTypeWhiteList"] = json!(bias);
                solution
            });
        shard["solutions"] = each.collect();
    });
    library.lint(&[])
}

#[test]
fn one_layout_of_four_is_missing() {
    let float = &["Float"][..];
    lint(&[float; 3]).shows("library/missing-layout", &["gfx942", "f16 TT"]);
    lint(&[float; 4]).quiet("library/missing-layout");
    lint(&[float; 2]).quiet("library/missing-layout");
}

#[test]
fn one_layout_of_four_lacks_a_type_of_bias() {
    let (both, float) = (&["Float", "Half"][..], &["Float"][..]);
    let words = ["f16 TN with f16 bias"];
    lint(&[both, both, float, both]).shows("library/missing-bias-type", &words);
    lint(&[both, float, float, both]).quiet("library/missing-bias-type");
}

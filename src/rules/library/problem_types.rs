//! The problem type that a row asks for, against that of the solutions which it leads to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::{Occurrence, Report, declare_rule};
use crate::model::catalog::{Catalog, Conflict, ProblemClass, Route, SolutionGroup};
use crate::model::library::{LibraryFile, Resolution};

declare_rule! {
    /// ## What it does
    /// Checks that each row of a master leads to solutions of its problem type: the same operation,
    /// the same data types, and the same settings, such as `UseBias` or `HighPrecisionAccumulate`.
    /// A shard may hold other types as well.
    ///
    /// ## Why it matters
    /// Every file loads, and the problems of that row find no solution or only a fallback. A shard
    /// that was copied over another, or a master of another build, causes this.
    ///
    /// ## How to fix
    /// Ship the master and the shards of one build.
    WRONG_PROBLEM_TYPE = "library/wrong-problem-type", Error
}

pub(super) fn check(resolutions: &[Resolution<'_>], report: &mut Report) {
    // A master for all GPUs has routes that each of them takes.
    let mut judged = FxHashSet::default();
    for resolution in resolutions {
        let by_stem: FxHashMap<_, _> = (resolution.catalogs.iter())
            .map(|reached| (reached.file.stem_and_format().0, reached))
            .collect();
        for reached in &resolution.catalogs {
            let (file, catalog) = (reached.file, reached.catalog);
            let mut group_of = None;
            for route in resolution.routes(catalog) {
                if route.identifier.is_empty() || !judged.insert(std::ptr::from_ref(route)) {
                    continue;
                }
                for shard in route.shards.iter().filter_map(|stem| by_stem.get(&**stem)) {
                    let conflict =
                        least_conflict(route, shard.catalog, &mut shard.catalog.groups.iter());
                    report
                        .occurrences
                        .extend(conflict.map(|it| wrong(file, route, shard.file, &it)));
                }
                let group_of = group_of.get_or_insert_with(|| groups_by_index(catalog));
                let mut own =
                    (route.indices.iter()).filter_map(|index| group_of.get(index).copied());
                let conflict = least_conflict(route, catalog, &mut own);
                report
                    .occurrences
                    .extend(conflict.map(|it| wrong(file, route, file, &it)));
            }
        }
    }
}

fn groups_by_index(catalog: &Catalog) -> FxHashMap<i64, &SolutionGroup> {
    let each = catalog.groups.iter().flat_map(|group| {
        (catalog.solutions[group.solutions.clone()].iter()).map(move |it| (it.index, group))
    });
    each.collect()
}

/// `None` if one of `groups` takes the route's problems. Otherwise a conflict of the nearest.
fn least_conflict(
    route: &Route,
    catalog: &Catalog,
    groups: &mut dyn Iterator<Item = &SolutionGroup>,
) -> Option<Conflict> {
    let mut least: Option<Vec<Conflict>> = None;
    for group in groups {
        let stated = ProblemClass::stated_by(&catalog.solutions[group.solutions.start]);
        for sample in &group.samples {
            let conflicts: Vec<_> = (route.classes.iter())
                .flat_map(|asked| asked.conflicts(sample).chain(asked.conflicts(&stated)))
                .collect();
            if conflicts.is_empty() {
                return None;
            }
            if least.as_ref().is_none_or(|it| conflicts.len() < it.len()) {
                least = Some(conflicts);
            }
        }
    }
    least?.into_iter().next()
}

fn wrong(
    master: &LibraryFile,
    route: &Route,
    holder: &LibraryFile,
    conflict: &Conflict,
) -> Occurrence {
    let Conflict { what, asked, taken } = conflict;
    let message = format!(
        "`{}` leads {} to solutions in `{}` that are for other problems: \
         the row has {what} {asked:.200}, and they have {taken:.200}",
        master.name, route.problem, holder.name
    );
    let occurrence = WRONG_PROBLEM_TYPE
        .in_file(&master.path, message)
        .subject(format!(
            "{} {}",
            route.identifier,
            holder.stem_and_format().0
        ))
        .cause(&holder.name)
        .help("ship the master and the shards of one build");
    match std::ptr::eq(master, holder) {
        true => occurrence,
        false => occurrence.related(&holder.path, None, "the solutions are here"),
    }
}

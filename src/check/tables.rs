//! Tells the report which tables were used, and what could not be read of them.

use super::Context;
use crate::finding::{Report, list};
use crate::input::tables::Applicable;
use crate::model::tables::Gap;
use crate::rules::file::unreadable;

impl Context<'_> {
    /// `family` is that of the rules which rely on the tables, such as `config/`.
    pub(crate) fn note_tables(
        &self,
        applicable: &Applicable,
        family: &'static str,
        report: &mut Report,
    ) {
        let Some(checkout) = &applicable.checkout else {
            let names = applicable
                .candidates
                .iter()
                .map(|tables| format!("bundled {} {}", tables.dialect, tables.version));
            return report.tables.extend(names.map(|name| (name, None)));
        };
        let (tables, package) = (&checkout.tables, &checkout.package);
        report.tables.insert((
            format!("{} {}", tables.dialect, tables.version),
            Some(package.clone()),
        ));
        if self
            .settings
            .dialect
            .is_some_and(|named| named != tables.dialect)
        {
            report.note("--dialect chooses among the bundled tables; files in a checkout were judged by the checkout's own");
        }
        let mut lacking = Vec::new();
        for gap in &checkout.gaps {
            match gap {
                Gap::Damaged { file, why } => report.skip(
                    unreadable::UNREADABLE.id,
                    &package.join(file),
                    "its tables",
                    why,
                ),
                Gap::Bundled(table) => lacking.push(table),
            }
        }
        if !lacking.is_empty() {
            let why = format!(
                "they could not be read, so the bundled {} tables stood in",
                tables.dialect
            );
            report.skip(
                family,
                package,
                format!("agreement with the checkout's own {}", list(lacking, 12)),
                why,
            );
        }
    }
}

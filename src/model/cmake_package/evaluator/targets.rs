//! The commands that define targets, and give them files and links.

use super::{Certainty, Context, Evaluator, has_word};
use crate::formats::cmake::Argument;
use crate::model::cmake_package::Link;

/// A target's and a property's name are kept with each of their values, and so are cut to this.
const MAX_NAME_LENGTH: usize = 256;

impl Evaluator<'_> {
    /// Passes over a command that is not about a target.
    pub(super) fn run_target_command(
        &mut self,
        name: &str,
        first: &Argument<'_>,
        rest: &[Argument<'_>],
        context: Context<'_>,
    ) {
        match (name, rest) {
            ("add_library" | "add_executable", options) => self.define(first, options, context),
            ("set_target_properties", [keyword, pairs @ ..]) if keyword.text == "PROPERTIES" => {
                for pair in pairs.chunks_exact(2) {
                    self.property(first.text, pair[0].text, &pair[1..], context);
                }
            }
            ("set_property", [target, rest @ ..]) if first.text == "TARGET" => {
                let mut after_keyword = rest.split(|argument| argument.text == "PROPERTY").skip(1);
                if let Some([property, values @ ..]) = after_keyword.next() {
                    self.property(target.text, property.text, values, context);
                }
            }
            // Its keywords and set names are no paths, and so are passed over.
            ("target_sources", _) => self.property(first.text, "INTERFACE_SOURCES", rest, context),
            ("target_link_libraries", _) => {
                self.property(first.text, "INTERFACE_LINK_LIBRARIES", rest, context)
            }
            _ => {}
        }
    }

    fn define(&mut self, target: &Argument<'_>, options: &[Argument<'_>], context: Context<'_>) {
        let has = |word| has_word(options, word);
        let mentions = self.named(target, context);
        let needs_file = has("IMPORTED") && (has("SHARED") || has("STATIC"));
        if needs_file && context.certainty == Certainty::Runs {
            self.package.libraries_without_file.extend(mentions.clone());
        }
        self.package.targets.extend(mentions);
    }

    fn property(
        &mut self,
        target: &str,
        property: &str,
        values: &[Argument<'_>],
        context: Context<'_>,
    ) {
        // A location's name may end in that of a configuration.
        let is = |name| property.starts_with(name);
        let is_location = is("IMPORTED_LOCATION") || is("IMPORTED_IMPLIB");
        let is_path = is_location || is("INTERFACE_SOURCES") || is("INTERFACE_INCLUDE_DIRECTORIES");
        let is_link = property == "INTERFACE_LINK_LIBRARIES";
        if is_location {
            // A target whose name is not known may be any of them.
            let located = self.variables.expand(target);
            (self.package.libraries_without_file)
                .retain(|library| located.as_ref().is_some_and(|name| *name != library.name));
        }
        let target = format!("{target:.MAX_NAME_LENGTH$}");
        let named_by = format!("{property:.MAX_NAME_LENGTH$} of `{target}`");
        for item in values.iter().flat_map(Argument::items) {
            if is_link && item.text.contains("::") {
                self.link(&target, &item, context);
            } else if is_path || (is_link && item.text.contains('/')) {
                self.need(&named_by, &item, context);
            }
        }
    }

    fn link(&mut self, from: &str, item: &Argument<'_>, context: Context<'_>) {
        let value = item.value();
        let link_only = value.strip_prefix("$<LINK_ONLY:");
        let is_conditional =
            context.certainty != Certainty::Runs || link_only.unwrap_or(&value).contains('$');
        for word in value.split(['<', '>', ',']) {
            let Some((namespace, _)) = word.split_once("::") else {
                continue;
            };
            // What precedes a single colon is the name of the generator expression.
            let start = namespace.rfind(':').map_or(0, |colon| colon + 1);
            self.package.links.push(Link {
                from: from.to_owned(),
                to: context.mention(&word[start..], item),
                is_link_only: link_only.is_some(),
                is_conditional,
            });
        }
    }
}

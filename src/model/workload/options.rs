//! The options of a bench line.

use std::str::FromStr;

use super::{Factor, LineError, Problem};
use crate::formats::command_log;
use crate::model::product::Product;

/// The short names that both programs have.
const SHORT: [(&str, &str); 10] = [
    ("-m", "sizem"),
    ("-n", "sizen"),
    ("-k", "sizek"),
    ("-f", "function"),
    ("-r", "precision"),
    ("-i", "iters"),
    ("-j", "cold_iters"),
    ("-v", "verify"),
    ("-t", "test"),
    ("-z", "log_datatype"),
];

/// Both programs' size for a dimension that is not given.
const USUAL_SIZE: u64 = 128;

/// Stands for the member of a group that takes each option's last value.
pub(super) const LAST: usize = usize::MAX;

/// A bench program. Its options are named without their dashes.
pub(super) struct Program {
    pub(super) name: &'static str,
    pub(super) product: Product,
    /// The values of `--function` that are a GEMM.
    pub(super) functions: &'static [&'static str],
    pub(super) with_value: &'static [&'static str],
    /// Options that may stand alone. Some releases give them a value.
    pub(super) switches: &'static [&'static str],
    /// Each spelling of a data type, with its name in catalogs.
    pub(super) types: &'static [(&'static str, &'static str)],
    pub(super) read: fn(&Options<'_>) -> Result<Problem, LineError>,
}

impl Program {
    /// Whether `word` is one of its options or functions.
    pub(super) fn recognises(&self, word: &str) -> bool {
        self.functions.contains(&word)
            || (word.split('=').next()).is_some_and(|name| self.option(name).is_some())
    }

    /// The long name of an option, and whether it needs a value.
    fn option(&self, spelt: &str) -> Option<(&'static str, bool)> {
        let short = || Some(SHORT.iter().find(|(short, _)| *short == spelt)?.1);
        let name = spelt.strip_prefix("--").or_else(short)?;
        let find = |names: &[&'static str]| names.iter().copied().find(|known| *known == name);
        (find(self.with_value).map(|name| (name, true)))
            .or_else(|| Some((find(self.switches)?, false)))
    }
}

struct Given<'a> {
    name: &'static str,
    spelt: &'a str,
    value: Option<&'a str>,
}

pub(super) struct Options<'a> {
    program: &'static Program,
    given: Vec<Given<'a>>,
}

impl<'a> Options<'a> {
    pub(super) fn parse(program: &'static Program, arguments: &'a str) -> Result<Self, LineError> {
        let words = Vec::from_iter(command_log::words(arguments));
        // Other functions have options of their own.
        let function = (words
            .windows(2)
            .rfind(|it| matches!(it[0], "-f" | "--function")))
        .map(|pair| pair[1])
        .or_else(|| words.iter().find_map(|it| it.strip_prefix("--function=")));
        if let Some(other) = function.filter(|name| !program.functions.contains(name)) {
            return Err(LineError::OtherFunction(other.into()));
        }
        let invalid = |why| Err(LineError::Invalid(why));
        let (mut given, mut words) = (Vec::new(), words.into_iter().peekable());
        while let Some(word) = words.next() {
            let (spelt, attached) =
                (word.split_once('=')).map_or((word, None), |(spelt, value)| (spelt, Some(value)));
            let Some((name, needs_value)) = program.option(spelt) else {
                return invalid(match spelt {
                    "--yaml" | "--data" => format!(
                        "`{spelt}` names a file of problems, which is not read; give them as bench lines"
                    ),
                    _ if spelt.starts_with('-') => format!(
                        "`{spelt:.40}` is not an option of {} that tl-lint knows, and it may change the choice; remove it if it does not",
                        program.name
                    ),
                    _ => format!("`{word:.40}` stands where an option is due"),
                });
            };
            let is_value = |next: &&str| !next.starts_with('-') || next.parse::<f64>().is_ok();
            let value = attached.or_else(|| words.next_if(is_value));
            if needs_value && value.is_none() {
                return invalid(format!("`{spelt}` has no value"));
            }
            given.push(Given { name, spelt, value });
        }
        Ok(Self { program, given })
    }

    fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Given<'a>> {
        self.given.iter().filter(move |given| given.name == name)
    }

    pub(super) fn count(&self, name: &str) -> usize {
        self.all(name).count()
    }

    pub(super) fn text(&self, name: &str) -> Option<&'a str> {
        self.all(name).next_back()?.value
    }

    /// What `choices` make of an option's value. A switch with no value counts as `1`.
    pub(super) fn choice<T: Copy>(
        &self,
        name: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, LineError> {
        let chosen = |given: &Given<'_>| {
            let value = given.value.unwrap_or("1");
            let found = choices.iter().find(|it| it.0.eq_ignore_ascii_case(value));
            found.map(|it| it.1).ok_or_else(|| {
                let spellings = Vec::from_iter(choices.iter().map(|it| it.0));
                given.refusal(&format!("one of {}", spellings.join(", ")))
            })
        };
        self.all(name).next_back().map(chosen).transpose()
    }

    pub(super) fn is_on(&self, name: &str) -> Result<bool, LineError> {
        let choices = [("1", true), ("true", true), ("0", false), ("false", false)];
        Ok(self.choice(name, &choices)?.unwrap_or(false))
    }

    pub(super) fn data_type(&self, name: &str) -> Result<Option<&'static str>, LineError> {
        self.choice(name, self.program.types)
    }

    /// The types of A, B, C and D.
    pub(super) fn matrix_types(&self, usual: &'static str) -> Result<[&'static str; 4], LineError> {
        let mut types = [self.data_type("precision")?.unwrap_or(usual); 4];
        for (own, name) in types
            .iter_mut()
            .zip(["a_type", "b_type", "c_type", "d_type"])
        {
            *own = self.data_type(name)?.unwrap_or(own);
        }
        Ok(types)
    }

    /// `N`, `T` or `C` for each of A and B. Only complex numbers have a conjugate.
    pub(super) fn layout(
        &self,
        names: [&str; 2],
        is_complex: bool,
    ) -> Result<[char; 2], LineError> {
        let choices = [
            ("N", 'N'),
            ("T", 'T'),
            ("C", if is_complex { 'C' } else { 'T' }),
        ];
        let [a, b] = names.map(|name| self.choice(name, &choices));
        Ok([a?, b?].map(|side| side.unwrap_or('N')))
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, LineError> {
        let last = self.all(name).next_back();
        last.map(|given| given.parsed("a number that it can take"))
            .transpose()
    }

    /// The value that an option has for one GEMM of a group. Its last one serves for the rest.
    fn size(&self, name: &str, member: usize) -> Result<Option<u64>, LineError> {
        let own = self.all(name).nth(member).or(self.all(name).next_back());
        let size = own.map(|given| given.parsed::<u64>("a whole number that is not negative"));
        Ok(size.transpose()?.map(|size| size.min(i64::MAX as u64)))
    }

    /// The shape of one GEMM. As in the programs, a leading dimension is raised to the least that fits.
    pub(super) fn shape(
        &self,
        layout: [char; 2],
        member: usize,
        usual_leading: u64,
    ) -> Result<super::Shape, LineError> {
        let size = |name, usual| Ok(self.size(name, member)?.unwrap_or(usual));
        let [m, n, k] = ["sizem", "sizen", "sizek"].map(|name| size(name, USUAL_SIZE));
        let (m, n, k) = (m?, n?, k?);
        let rows = |side, plain, transposed| if side == 'N' { plain } else { transposed };
        let mut leading = [rows(layout[0], m, k), rows(layout[1], k, n), m, m];
        for (least, name) in leading.iter_mut().zip(["lda", "ldb", "ldc", "ldd"]) {
            *least = size(name, usual_leading)?.max(*least);
        }
        Ok(super::Shape {
            sizes: [m, n, self.size("batch_count", LAST)?.unwrap_or(1), k],
            leading,
            has_equal_strides: leading[2] == leading[3]
                && self.text("stride_c") == self.text("stride_d"),
        })
    }

    /// Alpha or beta, from the options for its real and its imaginary part.
    pub(super) fn factor(
        &self,
        [real, imaginary]: [&str; 2],
        usual: f64,
    ) -> Result<Factor, LineError> {
        let value = self.number(real)?.unwrap_or(usual);
        Ok(match self.number::<f64>(imaginary)? {
            Some(part) if part != 0.0 => Factor::Other,
            _ => Factor::of(value),
        })
    }
}

impl Given<'_> {
    fn parsed<T: FromStr>(&self, due: &str) -> Result<T, LineError> {
        (self.value.and_then(|value| value.parse().ok())).ok_or_else(|| self.refusal(due))
    }

    fn refusal(&self, due: &str) -> LineError {
        let (spelt, value) = (self.spelt, self.value.unwrap_or_default());
        LineError::Invalid(format!("`{spelt}` is `{value:.40}`, which is not {due}"))
    }
}

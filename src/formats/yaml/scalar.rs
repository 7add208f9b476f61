//! What a scalar's text means. Loaders disagree, so the caller names one.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Typing {
    /// PyYAML's YAML 1.1: `yes` and `on` are true, `010` is 8, and `1e5` is a string.
    Yaml11,
    /// The same, but only `true`, `True`, `false` and `False` are booleans.
    StrictBooleans,
    /// A loader that hands the text to Python's `int` and `float`, whether it is quoted or not.
    Python,
    /// The same, but `yes` and `no` are strings.
    PythonStrictBooleans,
}

/// A typed scalar. A string's content is the scalar's text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    Null,
    Bool(bool),
    /// Saturated, since Python's integers have no bound.
    Int(i64),
    Float(f64),
    Str,
}

impl Scalar {
    /// The integer that Python holds this equal to.
    pub(super) fn integer(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            Self::Bool(value) => Some(value.into()),
            Self::Float(value) if value.fract() == 0.0 => Some(value as i64),
            _ => None,
        }
    }
}

impl Typing {
    const ALL: [Self; 4] = [
        Self::Yaml11,
        Self::StrictBooleans,
        Self::Python,
        Self::PythonStrictBooleans,
    ];

    pub(crate) fn resolve(self, text: &str, quoted: bool) -> Scalar {
        match (self, text) {
            (Self::PythonStrictBooleans, _) if is_yes_or_no(text) => Scalar::Str,
            (Self::Python | Self::PythonStrictBooleans, _) => python(text, quoted),
            _ if quoted => Scalar::Str,
            (_, "" | "~" | "null" | "Null" | "NULL") => Scalar::Null,
            (_, "true" | "True")
            | (Self::Yaml11, "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON") => {
                Scalar::Bool(true)
            }
            (_, "false" | "False")
            | (Self::Yaml11, "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF") => {
                Scalar::Bool(false)
            }
            _ => yaml11_number(text).unwrap_or(Scalar::Str),
        }
    }
}

/// Whether two scalars, each a text and whether it is quoted, mean the same to every loader.
pub(super) fn same_meaning(left: (&str, bool), right: (&str, bool)) -> bool {
    left == right
        || Typing::ALL.into_iter().all(|typing| {
            let value = typing.resolve(left.0, left.1);
            value == typing.resolve(right.0, right.1) && (value != Scalar::Str || left.0 == right.0)
        })
}

/// Writes a scalar for a message, with quotes only where they change its meaning.
pub(super) fn write(
    out: &mut std::fmt::Formatter<'_>,
    text: &str,
    quoted: bool,
) -> std::fmt::Result {
    match Typing::Yaml11.resolve(text, false) {
        Scalar::Null if text.is_empty() && !quoted => out.write_str("null"),
        plain if quoted && plain != Scalar::Str => write!(out, "'{text}'"),
        _ => out.write_str(text),
    }
}

/// The meaning of a scalar, if every loader gives it the same one.
pub(super) fn agreed(text: &str, quoted: bool) -> Option<Scalar> {
    // No loader takes a long word for anything but a string.
    if text.len() > 8
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with(' ')
    {
        return Some(Scalar::Str);
    }
    let first = Typing::ALL[0].resolve(text, quoted);
    Typing::ALL[1..]
        .iter()
        .all(|typing| typing.resolve(text, quoted) == first)
        .then_some(first)
}

fn is_yes_or_no(text: &str) -> bool {
    text.eq_ignore_ascii_case("yes") || text.eq_ignore_ascii_case("no")
}

fn python(text: &str, quoted: bool) -> Scalar {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    if is("true") || is("yes") {
        return Scalar::Bool(true);
    }
    if is("false") || is("no") {
        return Scalar::Bool(false);
    }
    if text.is_empty() || text == "~" || is("null") {
        return if quoted { Scalar::Str } else { Scalar::Null };
    }
    let (sign, digits) = split_sign(text);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return integer(digits, 10).map_or(Scalar::Str, |value| Scalar::Int(sign * value));
    }
    let grouped = digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.contains('_')
        && digits.split('_').all(|group| {
            group.starts_with(|c: char| c.is_ascii_digit())
                && group.ends_with(|c: char| c.is_ascii_digit())
        });
    let parsed = if grouped {
        text.replace('_', "").parse()
    } else {
        text.trim().parse()
    };
    parsed.map_or(Scalar::Str, Scalar::Float)
}

fn yaml11_number(text: &str) -> Option<Scalar> {
    let (sign, body) = split_sign(text);
    let signed = body.len() < text.len();
    match body {
        ".inf" | ".Inf" | ".INF" => return Some(Scalar::Float(sign as f64 * f64::INFINITY)),
        ".nan" | ".NaN" | ".NAN" if !signed => return Some(Scalar::Float(f64::NAN)),
        _ => {}
    }
    let magnitude = match body.as_bytes() {
        [b'0'] => 0,
        [b'0', b'x', ..] => integer(&body[2..], 16)?,
        [b'0', b'b', ..] => integer(&body[2..], 2)?,
        [b'0'..=b'9', ..] if body.contains('.') => return yaml11_float(sign, body),
        [b'.', b'0'..=b'9', ..] if !signed => return yaml11_float(sign, body),
        [b'0', ..] => integer(&body[1..], 8)?,
        [b'1'..=b'9', ..] => base_sixty(body)?,
        _ => return None,
    };
    Some(Scalar::Int(sign * magnitude))
}

/// A float needs a dot, and its exponent needs a sign.
fn yaml11_float(sign: i64, body: &str) -> Option<Scalar> {
    let exponent_is_signed = body
        .split_once(['e', 'E'])
        .is_none_or(|(_, exponent)| exponent.starts_with(['+', '-']) && !exponent.contains('_'));
    let value: f64 = body
        .replace('_', "")
        .parse()
        .ok()
        .filter(|_| exponent_is_signed)?;
    Some(Scalar::Float(sign as f64 * value))
}

/// A decimal integer, or YAML 1.1's `1:30` for 90.
fn base_sixty(body: &str) -> Option<i64> {
    let mut places = body.split(':');
    let first = integer(places.next()?, 10)?;
    places.try_fold(first, |total, place| {
        let digit = integer(place, 10).filter(|&digit| digit < 60 && place.len() <= 2)?;
        Some(total.saturating_mul(60).saturating_add(digit))
    })
}

fn integer(digits: &str, radix: u32) -> Option<i64> {
    if digits.is_empty() {
        return None;
    }
    digits
        .chars()
        .filter(|&digit| digit != '_')
        .try_fold(0_i64, |total, digit| {
            Some(
                total
                    .saturating_mul(radix.into())
                    .saturating_add(digit.to_digit(radix)?.into()),
            )
        })
}

fn split_sign(text: &str) -> (i64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::Scalar::{Bool, Float, Int, Null, Str};
    use super::*;

    #[test]
    fn each_loader_types_plain_scalars_its_own_way() {
        let cases = [
            ("yes", [Bool(true), Str, Bool(true)]),
            ("off", [Bool(false), Str, Str]),
            ("TRUE", [Bool(true), Str, Bool(true)]),
            ("False", [Bool(false); 3]),
            ("~", [Null; 3]),
            ("None", [Str; 3]),
            ("-12", [Int(-12); 3]),
            ("010", [Int(8), Int(8), Int(10)]),
            ("09", [Str, Str, Int(9)]),
            ("0x10", [Int(16), Int(16), Str]),
            ("1_000", [Int(1000), Int(1000), Float(1000.0)]),
            ("1:30", [Int(90), Int(90), Str]),
            ("1e5", [Str, Str, Float(1e5)]),
            ("1.5e5", [Str, Str, Float(1.5e5)]),
            ("6.5e-05", [Float(6.5e-5); 3]),
            (".inf", [Float(f64::INFINITY), Float(f64::INFINITY), Str]),
            ("inf", [Str, Str, Float(f64::INFINITY)]),
            ("4.33.0", [Str; 3]),
            ("1LDSBuffer", [Str; 3]),
        ];
        for (text, expected) in cases {
            let found = [Typing::Yaml11, Typing::StrictBooleans, Typing::Python]
                .map(|typing| typing.resolve(text, false));
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn quotes_protect_only_null_from_the_python_loader() {
        assert_eq!(Typing::Python.resolve("4", true), Int(4));
        assert_eq!(Typing::Python.resolve("true", true), Bool(true));
        assert_eq!(Typing::Python.resolve("", true), Str);
        assert_eq!(Typing::Yaml11.resolve("4", true), Str);
    }
}

//! Holds what a kernel wrote against what the reference did.

use super::element::Value;
use super::problem::{Layout, PADDING, Position};

/// How an output differs from the expected one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Difference {
    /// The byte at this offset lies between columns, and was written.
    Padding(usize),
    Elements(Mismatch),
}

impl Difference {
    /// The first byte of what differs.
    pub(crate) fn offset(&self, layout: Layout) -> usize {
        match self {
            Self::Padding(offset) => *offset,
            Self::Elements(mismatch) => layout.offset(mismatch.position),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mismatch {
    /// The first element that is more than a step off, or else the first that differs.
    pub(crate) position: Position,
    /// `None` if it still holds what it did before the launch.
    pub(crate) found: Option<Value>,
    pub(crate) expected: Value,
    pub(crate) count: usize,
    /// Whether no element is more than one step of its type off.
    pub(crate) is_close: bool,
}

/// Compares as numbers, so that 0 equals -0. Both buffers are laid out by `layout`, by columns.
pub(crate) fn compare(layout: Layout, found: &[u8], expected: &[u8]) -> Option<Difference> {
    if found == expected {
        return None;
    }
    let (element, size) = (layout.element, layout.element.size());
    let (mut mismatch, mut end_of_last): (Option<Mismatch>, _) = (None, 0);
    for start in layout.column_starts() {
        let column = layout.offset(start)..layout.offset(start) + layout.rows * size;
        if let Some(offset) = (end_of_last..column.start).find(|&at| found[at] != expected[at]) {
            return Some(Difference::Padding(offset));
        }
        end_of_last = column.end;
        let pairs = found[column.clone()]
            .chunks(size)
            .zip(expected[column].chunks(size));
        for (row, (found, expected)) in pairs.enumerate().filter(|(_, (a, b))| a != b) {
            let is_padding = found.iter().all(|&byte| byte == PADDING);
            let (found, expected) = (element.decode(found), element.decode(expected));
            // In integers and the FNUZ formats those bytes are a number that a kernel may write.
            let is_blank = is_padding && found.re.is_nan();
            let steps = element.steps(found, expected);
            let this = |count| Mismatch {
                position: Position { row, ..start },
                found: (!is_blank).then_some(found),
                expected,
                count,
                is_close: steps == 1,
            };
            match &mut mismatch {
                _ if steps == 0 => {}
                None => mismatch = Some(this(1)),
                Some(first) if first.is_close && steps > 1 => *first = this(first.count + 1),
                Some(first) => first.count += 1,
            }
        }
    }
    mismatch.map(Difference::Elements)
}

/// Adds up equal slices of dense elements, as the kernel after a split sum does.
pub(crate) fn sum_slices(layout: Layout, slices: &[u8]) -> Vec<u8> {
    let element = layout.element;
    let mut sums = vec![0.0; layout.bytes() / element.size() * element.parts()];
    let mut parts = sums.clone();
    for slice in slices.chunks(layout.bytes()) {
        element.decode_run(slice, &mut parts, |part| part);
        sums.iter_mut()
            .zip(&parts)
            .for_each(|(sum, part)| *sum += part);
    }
    let mut bytes = vec![0; layout.bytes()];
    element.encode_run(&sums, &mut bytes);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::element::Element;

    /// Two columns of two `f32`, with one element of padding between them.
    const LAYOUT: Layout = Layout {
        element: Element::F32,
        rows: 2,
        columns: 2,
        batches: 1,
        row_stride: 1,
        column_stride: 3,
        batch_stride: 0,
    };
    const BLANK: f32 = f32::from_bits(u32::MAX);

    fn against_expected(found: [f32; 5]) -> Option<Difference> {
        let bytes = |values: [f32; 5]| values.map(f32::to_le_bytes).concat();
        compare(LAYOUT, &bytes(found), &bytes([0.0, 1.0, BLANK, 2.0, 3.0]))
    }

    #[test]
    fn zeros_are_equal_and_padding_must_survive() {
        assert_eq!(against_expected([-0.0, 1.0, BLANK, 2.0, 3.0]), None);
        assert_eq!(
            against_expected([0.0, 1.0, 0.0, 2.0, 3.0]),
            Some(Difference::Padding(8))
        );
    }

    #[test]
    fn a_number_that_looks_like_padding_is_not_called_unwritten() {
        let found = |element| {
            let layout = Layout {
                element,
                rows: 1,
                columns: 1,
                ..LAYOUT
            };
            match compare(layout, &[PADDING], &[0]) {
                Some(Difference::Elements(mismatch)) => mismatch.found,
                other => panic!("{other:?}"),
            }
        };
        assert_eq!(found(Element::F8), None);
        assert_eq!(found(Element::F8Fnuz), Some((-240.0).into()));
        assert_eq!(found(Element::I8), Some((-1.0).into()));
    }

    #[test]
    fn a_wrong_element_is_shown_before_a_close_one() {
        let mismatch = |found| match against_expected(found) {
            Some(Difference::Elements(it)) => (it.position.column, it.count, it.is_close, it.found),
            other => panic!("{other:?}"),
        };
        let next = 1f32.next_up();
        assert_eq!(
            mismatch([0.0, next, BLANK, 2.0, 3.0]),
            (0, 1, true, Some(f64::from(next).into()))
        );
        assert_eq!(
            mismatch([0.0, next, BLANK, BLANK, 4.0]),
            (1, 3, false, None)
        );
    }
}

//! Where the elements of one operand lie in its buffer.

use crate::exec::element::Element;

/// An element's place in a batch of matrices, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) row: usize,
    pub(crate) column: usize,
    pub(crate) batch: usize,
}

/// The extents of an operand, and its strides in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) element: Element,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) batches: usize,
    pub(crate) row_stride: usize,
    pub(crate) column_stride: usize,
    pub(crate) batch_stride: usize,
}

impl Layout {
    /// The byte offset of an element.
    #[inline]
    pub(crate) fn offset(&self, Position { row, column, batch }: Position) -> usize {
        (row * self.row_stride + column * self.column_stride + batch * self.batch_stride)
            * self.element.size()
    }

    /// The bytes up to the end of the last element, or `usize::MAX` if they cannot be counted.
    pub(crate) fn bytes(&self) -> usize {
        let dimensions = [
            (self.rows, self.row_stride),
            (self.columns, self.column_stride),
            (self.batches, self.batch_stride),
        ];
        let elements = dimensions
            .into_iter()
            .try_fold(1usize, |total, (extent, stride)| {
                Some(total.saturating_add(extent.checked_sub(1)?.saturating_mul(stride)))
            });
        elements.unwrap_or(0).saturating_mul(self.element.size())
    }

    /// Every position, with the row changing fastest.
    pub(crate) fn positions(&self) -> impl Iterator<Item = Position> + use<> {
        let rows = self.rows;
        self.column_starts()
            .flat_map(move |start| (0..rows).map(move |row| Position { row, ..start }))
    }

    /// The first position of every column of every batch.
    pub(crate) fn column_starts(&self) -> impl Iterator<Item = Position> + use<> {
        let columns = if self.rows == 0 { 0 } else { self.columns };
        (0..self.batches).flat_map(move |batch| {
            (0..columns).map(move |column| Position {
                row: 0,
                column,
                batch,
            })
        })
    }

    /// The same elements, with rows and columns exchanged.
    pub(crate) fn transposed(self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
            ..self
        }
    }
}

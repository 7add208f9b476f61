//! Keeps a nest of loops that lists every combination of some numbers as its columns.
//!
//! ```python
//! for a in range(64):
//!     for b in range(3):
//!         table.append([fixed, a, 2 ** b])
//! ```
//!
//! Real tables of this shape have millions of entries, and a few hundred numbers in their columns.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{Expr, Stmt, StmtFor};

use super::heap::Value;
use super::interpreter::Interpreter;

struct Nest<'a> {
    /// Each loop's variable and what it runs over, outermost first.
    loops: Vec<(&'a str, &'a Expr)>,
    list: &'a Expr,
    columns: &'a [Expr],
}

impl<'a> Nest<'a> {
    fn of(mut repeat: &'a StmtFor) -> Option<Self> {
        let mut loops = Vec::new();
        let call = loop {
            loops.push((repeat.target.as_name_expr()?.id.as_str(), &*repeat.iter));
            match &repeat.body[..] {
                _ if !repeat.orelse.is_empty() => return None,
                [Stmt::For(inner)] => repeat = inner,
                [Stmt::Expr(statement)] => break statement.value.as_call_expr()?,
                _ => return None,
            }
        };
        let method = call
            .func
            .as_attribute_expr()
            .filter(|method| method.attr.as_str() == "append")?;
        let [Expr::List(row)] = &call.arguments.args[..] else {
            return None;
        };
        let nest = Self {
            loops,
            list: &method.value,
            columns: &row.elts,
        };
        nest.is_independent().then_some(nest)
    }

    /// Whether each variable feeds at most one column, each column has at most one variable, and
    /// nothing else depends on them.
    fn is_independent(&self) -> bool {
        let mut others = self
            .loops
            .iter()
            .map(|(_, source)| *source)
            .chain([self.list]);
        others.all(|other| self.loops_in(other).next().is_none())
            && self
                .columns
                .iter()
                .all(|column| self.loops_in(column).count() <= 1)
            && self.loops.iter().all(|(name, _)| {
                self.columns
                    .iter()
                    .filter(|column| mentions(column, name))
                    .count()
                    <= 1
            })
    }

    fn loops_in(&self, expression: &Expr) -> impl Iterator<Item = usize> {
        (0..self.loops.len()).filter(move |&index| mentions(expression, self.loops[index].0))
    }
}

fn mentions(expression: &Expr, name: &str) -> bool {
    any_over_expr(expression, |part: &Expr| {
        part.as_name_expr().is_some_and(|part| part.id == name)
    })
}

impl<'a> Interpreter<'a> {
    /// Does the work of the loop in one step, if it has that shape.
    pub(super) fn append_product(&mut self, repeat: &'a StmtFor) -> Option<()> {
        // Looking at the nest costs about as much as its text is long.
        self.heap.spend(repeat.range.len().to_usize() / 16)?;
        let nest = Nest::of(repeat)?;
        let Value::Sequence(list) = self.value(nest.list) else {
            return None;
        };
        let mut choices = Vec::new();
        for (_, source) in &nest.loops {
            let source = self.value(source);
            choices.push(self.heap.items(source).filter(|items| !items.is_empty())?);
        }
        let mut columns = Vec::new();
        for column in nest.columns {
            let variable = nest.loops_in(column).next();
            let mut numbers = Vec::new();
            for &choice in variable.map_or(&[Value::None][..], |index| &choices[index]) {
                self.heap.spend(1)?;
                if let Some(index) = variable {
                    self.scopes[self.scope]
                        .names
                        .insert(nest.loops[index].0, choice);
                }
                let Value::Int(number) = self.value(column) else {
                    return None;
                };
                numbers.push(number);
            }
            columns.push(numbers);
        }
        self.heap.products.push(columns);
        self.extend(list, [Value::Product(self.heap.products.len() - 1)]);
        Some(())
    }
}
